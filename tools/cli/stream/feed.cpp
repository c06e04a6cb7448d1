#include "stream/feed.hpp"

#include <fmt/core.h>

#include <utility>

#include "errors.hpp"
#include "input/text.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/json.hpp"
#include "pairstream/pipeline.hpp"
#include "stream/resume.hpp"

namespace pairstream::cli {
namespace {

/// Dates are only read when their meaning matters, so no spelling of them stops any other run.
bool needs_clock(const StreamSettings& settings, const std::optional<Stream>& saved) {
  const bool saved_stale_time = saved && saved->fleet_options().value_or(FleetOptions()).stale_time;
  return (settings.learns && !settings.roles.status.empty()) || settings.stale_time ||
         saved_stale_time;
}

}  // namespace

Feed::Feed(const StreamSettings& settings, Reader& reader, std::optional<Stream> saved,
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

Stream Feed::new_stream(const StreamSettings& settings) {
  const Schema schema{.columns = input_.features().names(), .target = input_.target_name()};
  const PipelineOptions options = settings.applied_to(PipelineOptions());
  if (settings.labels.key.empty()) return Pipeline(schema, options);
  return Fleet(schema, options, settings.applied_to(FleetOptions()));
}

void Feed::take() {
  const bool well_formed = !reader_->malformed();
  if (well_formed && input_.features().follow()) follow_columns();
  try {
    const Observation observation = input_.read();
    filling_->add(observation, reader_->line(), input_.complaint());
  } catch (const InvalidInput& error) {
    filling_->add({.key = input_.labels().key(), .time = input_.labels().time()}, reader_->line(),
                  error.what(), reader_->raw());
  }
  if (well_formed && fields_) announce(fields_->update());
  if (filling_->full()) hand_over();
}

void Feed::flush() {
  if (worker_.valid()) worker_.get();
  write_rows(*running_);
  filling_->run(stream_, outlets_->report());
  write_rows(*filling_);
  outlets_->flush();
}

void Feed::hand_over() {
  if (worker_.valid()) worker_.get();
  std::swap(filling_, running_);
  worker_ = std::async(std::launch::async, [this] { running_->run(stream_, outlets_->report()); });
  write_rows(*filling_);
}

void Feed::write_rows(RowBatch& batch) {
  for (const auto& [observation, line, fault, raw, step] : batch.entries()) {
    last_row_ = step.row;
    if (step.replayed) continue;
    if (!fault.empty()) tally_.count_bad_row(step.row, line, fault);
    if (!step.events.empty()) write_events(step.events);
    if (scores_) scores_->write(step.row, step.score, step.rank, observation.time, observation.key);
  }
  batch.clear();
}

void Feed::write_events(std::span<const StreamEvent> events) {
  for (const StreamEvent& event : events) {
    outlets_->write_event(to_json(event, stream_.schema()));
    if (const auto* change = std::get_if<ColumnsEvent>(&event.detail)) {
      if (!change->added.empty()) say("new sensors: " + quote_all(change->added));
      if (!change->retired.empty()) say("retired sensors: " + quote_all(change->retired));
    }
  }
}

void Feed::follow_columns() {
  flush();
  write_events(stream_.change_columns(input_.features().names()));
  note_columns();
}

void Feed::note_columns() {
  stream_.set_note(column_note(input_.features()));
  if (Report* report = outlets_->report()) report->set_columns(stream_.schema().columns);
}

void Feed::announce(std::span<const FieldChange> changes) {
  if (changes.empty()) return;
  flush();
  if (last_row_ == 0) return;
  for (const FieldChange& change : changes) {
    outlets_->write_event(
        field_event(change, last_row_, input_.labels().key(), input_.labels().time()));
    say(fmt::format("row {}: the field {} has {}", last_row_, quote(change.name),
                    change.appeared ? "appeared" : "vanished"));
  }
  note_columns();
}

}  // namespace pairstream::cli
