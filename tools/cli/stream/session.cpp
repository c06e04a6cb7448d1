#include "stream/session.hpp"

#include <fmt/core.h>

#include <optional>
#include <span>
#include <utility>

#include "errors.hpp"
#include "input/text.hpp"
#include "output/console.hpp"
#include "output/score_writer.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/json.hpp"
#include "pairstream/pipeline.hpp"
#include "row_loop.hpp"
#include "state_file.hpp"
#include "stream/field_watch.hpp"
#include "stream/observations.hpp"
#include "stream/outlets.hpp"
#include "stream/resume.hpp"
#include "stream/summary_text.hpp"

namespace pairstream::cli {
namespace {

/// Carries each row from the reader, through the stream, to the outlets.
class Feed {
 public:
  /// `saved` is the stream to resume, if there is one.
  Feed(const StreamSettings& settings, Reader& reader, std::optional<Stream> saved,
       Outlets& outlets, std::optional<ScoreWriter> scores)
      : reader_(&reader),
        outlets_(&outlets),
        scores_(scores),
        history_(saved ? recall_columns(*saved, settings) : ColumnHistory()),
        input_(reader, settings, history_, needs_clock(settings, saved)),
        stream_(saved ? std::move(*saved) : new_stream(settings)) {
    if (saved) write_events(adopt_columns(stream_, input_, settings, reader.is_json()));
    if (reader.is_json()) fields_.emplace(reader, history_);
    describe_input(reader, input_.features());
    note_columns();
  }

  /// Takes the reader's row.
  void take() {
    if (!reader_->malformed() && input_.features().follow()) follow_columns();
    Observation row;
    const Step step = update(row);
    if (step.replayed) return;
    if (scores_) scores_->write(step.row, step.score, step.rank, input_.labels());
    if (!step.events.empty()) write_events(step.events);
    if (fields_ && !reader_->malformed()) watch_fields(step.row);
    if (Report* report = outlets_->report()) report->add_row(stream_, row, step);
  }

  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Tally& tally() { return tally_; }

 private:
  /// Dates are only read when their meaning matters, so no spelling of them stops any other run.
  static bool needs_clock(const StreamSettings& settings, const std::optional<Stream>& saved) {
    const bool saved_stale_time =
        saved && saved->fleet_options().value_or(FleetOptions()).stale_time;
    return (settings.learns && !settings.roles.status.empty()) || settings.stale_time ||
           saved_stale_time;
  }

  Stream new_stream(const StreamSettings& settings) {
    const Schema schema{.columns = input_.features().names(), .target = input_.target_name()};
    const PipelineOptions options = settings.applied_to(PipelineOptions());
    if (settings.labels.key.empty()) return Pipeline(schema, options);
    return Fleet(schema, options, settings.applied_to(FleetOptions()));
  }

  Step update(Observation& row) {
    const auto counted = [&](Step step, std::string_view fault) {
      if (!fault.empty() && !step.replayed) tally_.count_bad_row(step.row, reader_->line(), fault);
      return step;
    };
    try {
      row = input_.read();
      return counted(stream_.update(row), input_.complaint());
    } catch (const InvalidInput& error) {
      row = {};
      return counted(stream_.reject(reader_->raw(), input_.labels().key()), error.what());
    }
  }

  void write_events(std::span<const StreamEvent> events) {
    for (const StreamEvent& event : events) {
      outlets_->write_event(to_json(event, stream_.schema()));
      if (const auto* change = std::get_if<ColumnsEvent>(&event.detail)) {
        if (!change->added.empty()) say("new sensors: " + quote_all(change->added));
        if (!change->retired.empty()) say("retired sensors: " + quote_all(change->retired));
      }
    }
  }

  void follow_columns() {
    write_events(stream_.change_columns(input_.features().names()));
    note_columns();
  }

  void note_columns() {
    stream_.set_note(column_note(input_.features()));
    if (Report* report = outlets_->report()) report->set_columns(stream_.schema().columns);
  }

  void watch_fields(std::uint64_t row) {
    const std::vector<FieldChange> changes = fields_->update();
    for (const FieldChange& change : changes) {
      outlets_->write_event(
          field_event(change, row, input_.labels().key(), input_.labels().time()));
      say(fmt::format("row {}: the field {} has {}", row, quote(change.name),
                      change.appeared ? "appeared" : "vanished"));
    }
    if (!changes.empty()) note_columns();
  }

  Reader* reader_;
  Outlets* outlets_;
  std::optional<ScoreWriter> scores_;
  ColumnHistory history_;
  Observations input_;
  Stream stream_;
  std::optional<FieldWatch> fields_;
  Tally tally_;
};

std::optional<Stream> saved_stream(Outlets& outlets, const StreamSettings& settings) {
  return from_state_file(settings.state, [&]() -> std::optional<Stream> {
    const std::optional<Bytes> checkpoint = outlets.read_state();
    if (!checkpoint) return std::nullopt;
    Stream stream = load_stream(*checkpoint, settings);
    say(fmt::format("resuming {} after row {}", settings.state, stream.counts().rows));
    return stream;
  });
}

void feed_all(Reader& reader, Feed& feed, Outlets& outlets) {
  try {
    for_each_row(reader, outlets.standard(), feed.tally(), [&] { feed.take(); });
  } catch (const UnreadableInput&) {
    if (feed.tally().has_good_row()) outlets.finish(feed.stream());  // Keep what came before it.
    throw;
  }
  outlets.finish(feed.stream());
}

}  // namespace

void run_session(const StreamSettings& settings) {
  settings.validate();
  Outlets outlets(settings);
  std::optional<Stream> saved = saved_stream(outlets, settings);
  std::optional<ScoreWriter> scores;
  if (settings.learns) scores.emplace(outlets.standard(), settings.labels);

  std::optional<Feed> feed;
  Reader reader(settings.input, [&](const Pause& pause) {
    if (pause.waiting) outlets.flush();
    if (feed) {
      outlets.keep_up(feed->stream());
      feed->tally().show_progress(pause);
    } else if (saved) {
      outlets.publish_metrics(*saved);
    }
  });
  feed.emplace(settings, reader, std::move(saved), outlets, scores);
  feed_all(reader, *feed, outlets);
  say(feed->tally().summary());
  for (const std::string& line : summary_lines(feed->stream())) say(line);
}

}  // namespace pairstream::cli
