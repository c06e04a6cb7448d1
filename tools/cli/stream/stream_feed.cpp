#include "stream/stream_feed.hpp"

#include <fmt/format.h>

#include <utility>

#include "errors.hpp"
#include "input/text.hpp"
#include "pairstream/json.hpp"
#include "signals.hpp"
#include "stream/baseline.hpp"
#include "stream/resume.hpp"

namespace pairstream::cli {

StreamFeed::StreamFeed(const StreamSettings& settings, RowLoop& loop, std::optional<Stream> saved,
                       Outlets& outlets)
    : settings_(&settings),
      reader_(&loop.reader()),
      tally_(&loop.tally()),
      outlets_(&outlets),
      history_(saved ? recall_columns(*saved, settings) : ColumnHistory()),
      add_reading_([this](const Reading& reading, std::uint64_t line) {
        batches_.filling().add(reading, line);
        if (batches_.filling().full()) batches_.hand_over();
      }),
      stream_(begin_stream(saved)),
      batches_([this](StreamBatch& batch) { batch.run(stream_, outlets_->report()); },
               [this](const StreamBatch& batch) { write_rows(batch); }) {
  std::vector<StreamEvent> changes;
  if (saved) {
    const bool may_come_and_go = tags_ || reader_->is_json();
    changes = adopt_columns(stream_, tags_ ? tags_->schema() : rows_->schema(), history_, settings,
                            may_come_and_go);
  }
  if (tags_) {
    stream_.name_tags(tags_->shape().target_tag, tags_->shape().status_tag);
    tally_->count_as("reading");
  }
  if (!settings.with.empty()) passed_ = outlets_->scores()[0].find_columns(*reader_);
  if (rows_ && reader_->is_json()) fields_.emplace(*reader_, history_);
  describe_input(*reader_, rows_ ? &rows_->features() : nullptr);
  if (!saved && !settings.baseline.empty()) learn_baseline(stream_, settings);
  show_columns(changes);
}

/// Also makes the reader of the lines, since that chooses a new stream's columns.
Stream StreamFeed::begin_stream(std::optional<Stream>& saved) {
  const StreamSettings& settings = *settings_;
  ColumnSettings columns =
      settings.columns(saved ? saved->options() : settings.applied_to(PipelineOptions()));
  const FleetOptions fleet =
      saved ? saved->fleet_options().value_or(FleetOptions()) : FleetOptions();
  columns.needs_clock |= settings.applied_to(fleet).stale_time.has_value();
  columns.features.may_come_later = true;
  columns.doubts_flags = !saved;
  if (columns.has_tags()) {
    tags_ = std::make_unique<TagLines>(*reader_, columns, history_.features);
  } else {
    rows_ = std::make_unique<Observations>(*reader_, columns, history_);
  }
  if (saved) return std::move(*saved);
  return settings.new_stream(tags_ ? tags_->schema() : rows_->schema());
}

void StreamFeed::take() {
  if (Journal* journal = outlets_->journal()) journal->note_first_row(*reader_);
  tags_ ? take_reading() : take_row();
}

void StreamFeed::take_reading() {
  try {
    tags_->take(add_reading_);
  } catch (const InvalidInput& error) {
    tally_->count_bad_line(reader_->line(), error.what());
  }
}

void StreamFeed::take_row() {
  const bool well_formed = !reader_->malformed();
  if (well_formed && rows_->features().follow()) {
    flush();
    show_columns(stream_.change_columns(rows_->features().names()));
  }
  try {
    const Observation observation = rows_->read();
    batches_.filling().add(observation, reader_->line(), rows_->complaint());
  } catch (const InvalidInput& error) {
    batches_.filling().add({.key = rows_->labels().key(), .time = rows_->labels().time()},
                           reader_->line(), error.what(), reader_->raw());
  }
  if (!settings_->with.empty()) batches_.filling().pass(passed_.cells(*reader_));
  if (well_formed && fields_) announce(fields_->update());
  if (batches_.filling().full()) batches_.hand_over();
}

void StreamFeed::end_input() {
  if (tags_) tags_->finish(add_reading_);
  if (!settings_->state.empty()) return;  // A later run goes on from here.
  if (tags_) batches_.filling().finish_rows();
  flush();
  write_events(stream_.finish(), stream_.schema());
}

void StreamFeed::flush() {
  batches_.drain();
  outlets_->flush();
}

void StreamFeed::note_state() {
  note_columns(stream_, rows_ ? rows_->features().history() : history_, *settings_);
}

void StreamFeed::keep_up() {
  if (!settings_->state.empty()) note_state();
  outlets_->keep_up(stream_);
}

void StreamFeed::finish() {
  if (stream_.dimension() == 0 && !stop_requested()) {
    if (rows_ && stream_.schema().categories.empty()) rows_->features().require_some();
    if (tags_ &&
        stream_.counts().rows + stream_.summary().shape.value_or(ShaperSummary()).waiting == 0 &&
        tally_->rows() > 0) {
      throw UnreadableInput("no tag had a number; see --value, --categories and --decimal");
    }
  }
  note_state();
  outlets_->finish(stream_);
}

void StreamFeed::write_rows(const StreamBatch& batch) {
  for (const auto& [line, cause] : batch.refusals()) tally_->count_bad_line(line, cause);
  for (std::size_t i = 0; i < batch.steps().size(); ++i) {
    const auto& [observation, line, fault, raw, passed] = batch.entries()[i];
    const Step& step = batch.steps()[i];
    last_row_ = step.row;
    if (step.replayed) continue;
    if (!fault.empty()) tally_->count_bad_row(step.row, line, fault);
    if (!step.events.empty()) write_events(step.events, batch.schema());
    for (ScoreLines& lines : outlets_->scores()) {
      lines.write(step, observation, passed, batch.schema().columns);
    }
  }
}

void StreamFeed::write_events(std::span<const StreamEvent> events, const Schema& schema) {
  for (const StreamEvent& event : events) {
    outlets_->write_event(to_json(event, schema));
    const auto* change = std::get_if<ColumnsEvent>(&event.detail);
    if (change == nullptr) continue;
    if (!change->added.empty()) say("new sensors: " + quote_all(change->added));
    if (!change->retired.empty()) say("retired sensors: " + quote_all(change->retired));
  }
}

void StreamFeed::show_columns(std::span<const StreamEvent> changes) {
  write_events(changes, stream_.schema());
  if (Report* report = outlets_->report()) {
    report->set_columns(tags_ ? stream_.schema().columns : stream_.sensors());
  }
}

void StreamFeed::announce(std::span<const FieldChange> changes) {
  if (changes.empty()) return;
  flush();
  if (last_row_ == 0) return;
  for (const FieldChange& change : changes) {
    outlets_->write_event(
        field_event(change, last_row_, rows_->labels().key(), rows_->labels().time()));
    say(fmt::format("row {}: the field {} has {}", last_row_, quote(change.name),
                    change.appeared ? "appeared" : "vanished"));
  }
}

}  // namespace pairstream::cli
