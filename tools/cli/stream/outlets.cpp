#include "stream/outlets.hpp"

#include <filesystem>

#include "pairstream/json.hpp"
#include "signals.hpp"

namespace pairstream::cli {
namespace {

bool reads_a_file(const StreamSettings& settings) {
  const std::string& path = settings.input.path;
  std::error_code unknown;
  return settings.mqtt.broker.empty() &&
         std::filesystem::is_regular_file(path == "-" ? "/dev/stdin" : path, unknown);
}

}  // namespace

Outlets::Outlets(const StreamSettings& settings)
    : settings_(&settings),
      keeps_journal_(!settings.state.empty() && !settings.no_journal && !reads_a_file(settings)),
      saves_(Pace::Seconds(settings.checkpoint_seconds)) {
  if (!settings.mqtt.broker.empty())
    broker_ = std::make_unique<MqttSession>(settings.mqtt, settings.state);
  if (!settings.state.empty()) saver_ = std::make_unique<Saver>(settings.state);
  if (!settings.metrics.empty()) metrics_ = std::make_unique<Metrics>(settings.metrics);
  if (!settings.report.empty()) {
    report_ = std::make_unique<Report>(settings.report, settings.input.path);
  }
  if (!settings.events.empty()) events_ = Output::appending(settings.events);
  if (!settings.scores.empty()) score_file_ = Output::appending(settings.scores);
  if (settings.silent_seconds) silence_.emplace(Pace::Seconds(*settings.silent_seconds));
  catch_hangups();
}

void Outlets::begin_scores() {
  const StreamSettings& settings = *settings_;
  using Names = std::vector<std::string>;
  const Names first =
      settings.learns ? Names{"row", "score", "rank"} : Names{"row", "anomaly", "sensor"};
  if (settings.learns || score_file_) {
    Output& file = score_file_ ? *score_file_ : standard_;
    scores_.emplace_back(file, first, settings.labels, settings.with);
    file.end_header(/*shown=*/!score_file_ || file.is_empty_file());
  }
  if (settings.mqtt.publish.empty()) return;
  labels_as_json_ = settings.labels;
  labels_as_json_.output = Format::jsonl;
  score_topic_.emplace([this](std::string_view line) { broker_->publish("scores", line); });
  scores_.emplace_back(*score_topic_, first, labels_as_json_, settings.with);
}

void Outlets::write_event(std::string_view json) {
  if (!settings_->learns) standard_.line(json);
  if (events_) events_->line(json);
  if (report_) report_->add_event(json);
  if (score_topic_) broker_->publish("events", json);
}

std::vector<Output*> Outlets::files() {
  // Events first: whoever sees a row's score can then rely on its events being there.
  std::vector<Output*> open{&standard_};
  if (events_) open.insert(open.begin(), &*events_);
  if (score_file_) open.push_back(&*score_file_);
  return open;
}

void Outlets::flush() {
  const bool reopens = take_reopen_request();
  for (Output* file : files()) {
    if (reopens) file->reopen();
    file->flush();
  }
}

void Outlets::keep_up(Stream& stream) {
  const std::uint64_t rows = stream.counts().rows;
  watch_over(&stream);
  if (saver_) {
    Journal& journal = saver_->journal();
    journal.sync_if_due();
    if (journal.part_size() > Journal::part_bytes) {
      begin_save(stream);
    } else if (!saver_->busy()) {
      saves_.run_if_due(rows + journal.written(), [&] { begin_save(stream); });
    }
  }
  if (report_) reports_.run_if_due(rows, [&] { report_->write(stream); });
}

void Outlets::watch_over(Stream* stream) {
  if (const auto row = silence_ ? silence_->overdue(stream != nullptr ? stream->counts().rows : 0)
                                : std::nullopt) {
    std::vector<StreamEvent> events;
    if (stream != nullptr) events = stream->mark_stale(*row);
    // A feed that has never sent a row has no key to go stale.
    if (events.empty() && *row == 0) events.push_back({{0, StaleEvent()}, {}, {}});
    for (const StreamEvent& event : events) write_event(to_json(event, Schema()));
    stale_events_ += events.size();
    flush();
  }
  if (metrics_) publish_metrics(stream);
}

void Outlets::publish_metrics(const Stream* stream) {
  const StreamCounts counts = stream != nullptr ? stream->counts() : StreamCounts();
  // With no journal, a crash would take the counters back to the checkpoint's.
  const bool lags = saver_ && !keeps_journal_;
  const StreamCounts lasting = lags ? saver_->saved_counts().value_or(first_counts_) : counts;
  scrapes_.run_if_due(1 + counts.rows + counts.replayed + lasting.rows + stale_events_, [&] {
    StreamSummary summary = stream != nullptr ? stream->summary() : StreamSummary();
    summary.counts = lasting;
    // No checkpoint has this count, so it starts from zero, which Prometheus takes for a restart.
    // The replays in the journal were counted by the process that wrote it.
    summary.counts.replayed = counts.replayed - first_counts_.replayed;
    metrics_->publish(summary);
  });
  if (saver_) metrics_->publish_checkpoint(saver_->saved_at());
}

void Outlets::finish(const Stream& stream) {
  flush();
  if (broker_) broker_->close();
  if (saver_) {
    begin_save(stream);
    saver_->wait();
  }
  if (report_) report_->write(stream);
}

void Outlets::begin_save(const Stream& stream) {
  for (Output* file : files()) file->sync();
  saver_->begin(stream);
}

}  // namespace pairstream::cli
