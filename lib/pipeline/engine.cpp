#include "pipeline/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/checks.hpp"
#include "pipeline/tutor.hpp"

namespace pairstream {

using pipeline::bump;
using pipeline::Key;
using pipeline::Reporter;

namespace {

/// Whether the message comes from the machine, and is not only an outcome for one of its rows.
bool is_from_machine(const Observation& observation) {
  return !observation.readings.empty() || observation.status != Status::running ||
         observation.reset_baseline;
}

}  // namespace

void Stream::Impl::check(const Observation& observation) const {
  if (!observation.readings.empty()) check_row(observation.readings, state_.dimension());
  check_outcome(observation.outcome.value);
  if (std::isinf(observation.clock)) {
    throw InvalidInput("a row's clock is infinite; pass NaN for a missing one");
  }
}

void Stream::Impl::check(std::span<const Observation> batch) const {
  const auto door = hold(door_);
  std::unordered_set<std::string_view> new_keys;
  for (const Observation& observation : batch) {
    try {
      check(observation);
      if (state_.find(observation.key) == nullptr && new_keys.insert(observation.key).second) {
        state_.check_room(observation.key, new_keys.size());
      }
    } catch (const InvalidInput& error) {
      throw InvalidInput(
          fmt::format("at index {} of the batch, {}", &observation - batch.data(), error.what()));
    }
  }
}

Observation Stream::Impl::usable(const Observation& observation) const {
  Observation row = observation;
  if (row.status == Status::stopped) row.readings = {};
  if (!row.id.empty() && !std::isnan(row.outcome.value)) {
    // A late outcome may repeat its row's readings, or stand in a table with empty ones.
    const auto common = hold(common_);
    const auto name = pipeline::waiting_name(state_.label_of(row.key).value_or(""), row.id);
    if (state_.waiting->holds(name) ||
        std::ranges::all_of(row.readings, [](double value) { return std::isnan(value); })) {
      row.readings = {};
    }
  }
  return row;
}

bool Stream::Impl::admit(Key& key, const Observation& observation, const Reporter& report) {
  if (!observation.sequence) return true;
  auto& filter = key.sequence ? *key.sequence : key.sequence.emplace();
  const auto admission = state_.replays.admit(observation, report.key.value_or(""), filter.write());
  if (admission.restart) {
    ++state_.counts.restarts;
    report(*admission.restart);
  }
  return !admission.replay;
}

bool Stream::Impl::enter(Key& key, const Observation& observation) {
  StreamCounts& counts = state_.counts;
  ++counts.rows;
  if (key.last_row == 0) key.last_row = counts.rows;
  if (!is_from_machine(observation)) return false;
  counts.watched += !observation.readings.empty();
  counts.stopped += observation.status == Status::stopped;
  counts.failures += observation.status == Status::failed;
  counts.removals += observation.status == Status::removed;
  key.last_row = counts.rows;
  key.last_clock = observation.clock;
  key.stale = false;
  return pipeline::has_ended(std::exchange(key.status, observation.status));
}

RankerStep Stream::Impl::teach(Key& key, const Observation& observation, const Reporter& report) {
  auto& model = key.model ? key.model : state_.model;
  if (!model) return {.score = missing, .rank = missing};
  const auto common = key.model && observation.id.empty() ? Lock() : hold(common_);
  const pipeline::Tutor tutor{model->write(), state_.counts, report, state_.frozen, threaded_};
  if (state_.options.learning == Learning::failures) {
    return tutor.by_failure(observation, key.machine.write());
  }
  if (state_.options.label_delay > 0) {
    return tutor.after_delay(observation, key.machine.write().delayed);
  }
  if (!observation.id.empty()) return tutor.by_id(observation, state_.waiting.write());
  return tutor.at_once(observation);
}

void Stream::Impl::count(std::span<const StreamEvent> events) {
  for (const StreamEvent& event : events) {
    if (const auto* drift = std::get_if<DriftEvent>(&event.detail)) {
      const bool of_concept = drift->kind == DriftKind::concept_drift;
      bump(of_concept ? state_.counts.concept_drifts : state_.counts.drifts);
    } else if (std::holds_alternative<InfluenceEvent>(event.detail)) {
      bump(state_.counts.influence_alarms);
    }
  }
}

Step Stream::Impl::update(const Observation& observation) {
  auto door = hold(door_);
  check(observation);
  Key* found = state_.find(observation.key);
  if (found == nullptr) state_.check_room(observation.key, 1);
  Key& key = found != nullptr ? *found : state_.add(observation.key);

  Step step{.row = state_.counts.rows + 1};
  const Reporter report{step.events, step.row, state_.label_of(observation.key), observation.time};
  if (!admit(key, observation, report)) {
    ++state_.counts.replayed;
    return {.replayed = true};
  }
  const Observation row = usable(observation);
  const bool new_life = enter(key, row);
  // Only now, so that a key is never dropped from under its own row.
  if (is_from_machine(row)) state_.look_for_silence(row.clock, report);

  const auto busy = share();
  const auto own = hold(key.mutex);
  door = {};

  key.footprint.prefetch();  // It arrives while the model works.
  const RankerStep scored = teach(key, row, report);
  pipeline::Machine& machine = key.machine.write();
  if (is_from_machine(row)) machine.arrive(row, new_life);
  if (!row.readings.empty()) {
    machine.watch(row.readings, report);
    step.score = machine.score = scored.score;
    step.rank = machine.rank = scored.rank;
  }
  key.footprint = machine.footprint();
  count(step.events);
  return step;
}

Step Stream::Impl::reject(std::string_view text, std::string_view key) {
  const auto door = hold(door_);
  StreamCounts& counts = state_.counts;
  if (state_.replays.is_replayed_reject(text, counts.rows == 0)) {
    ++counts.replayed;
    return {.replayed = true};
  }
  ++counts.rejected;
  Step step{.row = ++counts.rows};
  if (Key* known = state_.find(key); known != nullptr && state_.options.label_delay > 0) {
    const auto own = hold(known->mutex);
    (void)teach(*known, {}, {step.events, step.row, state_.label_of(key), {}});
  }
  return step;
}

std::vector<StreamEvent> Stream::Impl::label(std::string_view id, Outcome outcome,
                                             std::string_view key) {
  const auto door = hold(door_);
  if (state_.options.learning != Learning::outcomes || state_.options.label_delay > 0) {
    throw InvalidOptions("this stream takes no outcomes by id: see its learning and label_delay");
  }
  check_outcome(outcome.value);
  if (id.empty()) throw InvalidInput("an outcome's id is empty; pass the id that its row had");
  std::vector<StreamEvent> events;
  if (Key* known = state_.find(key)) {
    const auto own = hold(known->mutex);
    (void)teach(*known, {.outcome = outcome, .id = id},
                {events, state_.counts.rows, state_.label_of(key), {}});
    count(events);
  } else {
    bump(state_.counts.unmatched);
  }
  return events;
}

}  // namespace pairstream
