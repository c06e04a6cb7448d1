#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pipeline/stream_impl.hpp"

// Single readings, and rows with words. They go through a stream's Shaper before its other stages.
namespace pairstream {

using pipeline::Key;

namespace {

/// A word that is an operating condition raises no alarm.
void report_new_word(const pipeline::StreamState& state, std::size_t column,
                     const pipeline::Reporter& report) {
  const std::string_view category =
      source_of(state.schema.columns[column], state.schema.categories);
  if (std::ranges::count(state.options.given, category) > 0) {
    report(NewConditionsEvent{{column}});
  } else {
    report(DriftEvent{.sensors = {column},
                      .onset = report.row,
                      .after = 1,
                      .severity = 1,
                      .onset_time = std::string(report.time)});
  }
}

}  // namespace

template <class Change>
void Stream::Impl::undo_on_error(bool may_throw, const Change& change) {
  const auto before = [&] {
    if (!may_throw) return std::optional<State>();
    const std::scoped_lock idle(busy_);
    return std::optional(state_);
  }();
  try {
    change();
  } catch (...) {
    const std::scoped_lock idle(busy_);
    if (before) state_ = *before;
    throw;
  }
}

void Stream::Impl::check_words(const Observation& observation, std::string_view earlier_key) const {
  if (state_.schema.categories.empty()) {
    throw InvalidInput("a row has words, but the stream has no categories");
  }
  Observation labels = observation;
  labels.readings = labels.fresh = {};
  state_.take.check(labels, earlier_key);
  state_.shaper()->check(observation.readings, observation.words);
}

Step Stream::Impl::pass_words(const Observation& observation) {
  if (state_.find(observation.key) == nullptr) state_.check_room(observation.key, 1);
  Observation row = observation;
  row.words = {};
  if (row.status != Status::stopped)
    return pass_shaped(state_.shape().encode(row, observation.words));
  row.readings = {};
  return pass_shaped({row});
}

Step Stream::Impl::pass_shaped(const ShapedRow& shaped) {
  const Observation& row = shaped.observation;
  std::vector<StreamEvent> news;
  const pipeline::Reporter report{news, state_.counts.rows + 1, state_.label_of(row.key), row.time};
  if (shaped.new_columns) {
    const std::scoped_lock idle(busy_);
    const Key* key = state_.find(row.key);
    // Until the monitor has a baseline, every word is new.
    const DriftSummary drift =
        key != nullptr ? key->state->watch.drift().summary() : DriftSummary();
    const bool is_ready = drift.ready || (state_.primed && drift.baseline_distance);
    if (auto event = state_.follow_shaper()) {
      pipeline::Reporter{news, report.row, {}, row.time}(std::move(*event));
    }
    for (const std::size_t column : shaped.new_categories) {
      if (is_ready) report_new_word(state_, column, report);
    }
    count(news);
  }
  Lock kept_by_caller;  // The row borrows from the shaper, so the entry lock stays held.
  Step step = pass(row, &kept_by_caller);
  step.events.insert(step.events.begin(), news.begin(), news.end());
  return step;
}

void Stream::Impl::pass_finished_rows(std::vector<RowStep>& steps) {
  while (const ShapedRow* shaped = state_.shape().next()) {
    const Observation& row = shaped->observation;
    RowStep made{{},
                 std::string(row.key),
                 std::string(row.time),
                 row.clock,
                 {row.readings.begin(), row.readings.end()}};
    // New tags make each key larger, so a key that began a row may no longer fit the memory cap.
    if (state_.find(row.key) == nullptr && !state_.has_room(1)) {
      state_.shape().drop(made.key);
      static_cast<Step&>(made) = pass_rejected({}, made.key);
    } else {
      static_cast<Step&>(made) = pass_shaped(*shaped);
    }
    steps.push_back(std::move(made));
  }
}

void Stream::Impl::pass_reading(const Reading& reading, std::vector<RowStep>& steps) {
  const Shaper* shaper = state_.shaper();
  if (shaper == nullptr || !shaper->contains(reading.key)) {
    state_.take.check({.key = reading.key});
    const std::size_t keys = shaper == nullptr ? 0 : shaper->summary().keys;
    if (!state_.fleet && keys > 0) {
      throw InvalidInput("a Pipeline is one stream, but was given two keys; use a Fleet");
    }
    if (state_.find(reading.key) == nullptr) {
      state_.check_room(reading.key, 1 + keys - std::min(keys, state_.keys->size()));
    }
  }
  state_.shape().update(reading);
  pass_finished_rows(steps);
}

/// Preparing to undo copies the stream, which would be most of the cost of a small batch.
bool Stream::Impl::may_throw_late(std::span<const Reading> readings) const {
  const Shaper* shaper = state_.shaper();
  if (shaper == nullptr || state_.learn.may_refuse()) return true;
  if (readings.size() <= 1) return false;
  // The first reading's key may be new, since it is checked before anything changes.
  const std::string_view first_key = readings.front().key;
  if (state_.fleet && state_.find(first_key) == nullptr && !state_.has_room(readings.size()))
    return true;
  return !std::ranges::all_of(readings, [&](const Reading& reading) {
    return shaper->is_routine(reading) &&
           (reading.key == first_key ||
            (shaper->contains(reading.key) && state_.find(reading.key) != nullptr));
  });
}

std::vector<RowStep> Stream::Impl::update_tags(std::span<const Reading> readings) {
  const auto entry = hold(entry_);
  std::vector<RowStep> steps;
  undo_on_error(may_throw_late(readings), [&] {
    for (const Reading& reading : readings) {
      try {
        pass_reading(reading, steps);
      } catch (const InvalidInput& error) {
        if (readings.size() == 1) throw;
        refuse_in_batch(&reading - readings.data(), error);
      }
    }
  });
  return steps;
}

std::vector<RowStep> Stream::Impl::finish_rows() {
  const auto entry = hold(entry_);
  std::vector<RowStep> steps;
  if (state_.shaper() == nullptr) return steps;
  undo_on_error(state_.learn.may_refuse(), [&] {
    state_.shape().finish();
    pass_finished_rows(steps);
  });
  return steps;
}

Step Stream::Impl::update_words(const Observation& observation) {
  check_words(observation);
  Step step;
  undo_on_error(state_.learn.may_refuse(), [&] { step = pass_words(observation); });
  return step;
}

void Stream::Impl::update_or_undo(std::size_t rows, const RowAt& row_at,
                                  const TakeStep& take_step) {
  undo_on_error(true, [&] {
    for (std::size_t i = 0; i < rows; ++i) {
      const Observation row = row_at(i);
      try {
        take_step(i, row.words.empty() ? pass(row, nullptr) : pass_words(row));
      } catch (const InvalidInput& error) {
        refuse_in_batch(i, error);
      }
    }
  });
}

}  // namespace pairstream
