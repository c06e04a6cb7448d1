#include "pipeline/stream_impl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/checks.hpp"

namespace pairstream {

using pipeline::bump;
using pipeline::Key;
using pipeline::Life;
using pipeline::Reporter;

namespace {
/// Up to this many keys stay in the cache, and prefetching them would only cost time.
constexpr std::size_t cached_keys = 32;
}  // namespace

void Stream::Impl::refuse_in_batch(std::size_t index, const InvalidInput& error) {
  throw InvalidInput(fmt::format("at index {} of the batch, {}", index, error.what()));
}

bool Stream::Impl::check(std::span<const Observation> batch) const {
  const auto entry = hold(entry_);
  std::unordered_set<std::string_view> new_keys;
  std::string_view earlier_key;
  for (const Observation& observation : batch) {
    try {
      if (observation.words.empty()) {
        state_.take.check(observation, earlier_key);
      } else {
        check_words(observation, earlier_key);
      }
      if (!observation.key.empty()) earlier_key = observation.key;
      if (state_.fleet) pipeline::check_key(observation.key);
      if (state_.find(observation.key) == nullptr) new_keys.insert(observation.key);
    } catch (const InvalidInput& error) {
      refuse_in_batch(&observation - batch.data(), error);
    }
  }
  // Waiting rows may take the room of keys that come after them.
  const bool waits = std::ranges::any_of(batch, [](const auto& row) { return !row.id.empty(); });
  // So may the columns of new words.
  const bool widens = !state_.schema.categories.empty();
  return new_keys.empty() || (!waits && !widens && state_.has_room(new_keys.size()));
}

Observation Stream::Impl::usable(const Observation& observation) const {
  Observation row = observation;
  if (!row.id.empty() && !std::isnan(row.outcome.value)) {
    // A late outcome may repeat its row's readings, or come in a table row with empty readings.
    const auto common = hold(common_);
    if (state_.learn.awaiting(state_.label_of(row.key).value_or(""), row.id) > 0 ||
        std::ranges::all_of(row.readings, [](double value) { return std::isnan(value); })) {
      row.readings = {};
    }
  }
  return row;
}

void Stream::Impl::watch(pipeline::WatchStage& stage, const Observation& row,
                         const Reporter& report, Step& step) {
  Lock lock;
  const auto locked_pool = [&]() -> anomaly::Pool& {
    if (!lock) lock = hold(pool_);
    return state_.pool->write();
  };
  const auto pool = state_.pool ? anomaly::PoolAccess(locked_pool) : nullptr;
  stage.pass(row.fresh, row.readings, pool, report, step);
}

pipeline::Placing Stream::Impl::placing(const Key* key) const {
  return {.now = state_.take.now(),
          .clock = key != nullptr ? key->last_clock : missing,
          .waiting_slots = state_.waiting_slots,
          .threaded = threaded_};
}

void Stream::Impl::learn(Key* key, const Observation& observation, const Reporter& report,
                         const pipeline::Placing& placing, Step& step) {
  const bool needs_common = state_.learn.shares_model() || !observation.id.empty();
  const auto common = needs_common ? hold(common_) : Lock();
  if (threaded_ && state_.learn.shares_model() && !observation.readings.empty())
    recent_model_.follow(state_.learn.shared_model()->serving());
  state_.learn.pass(observation, key, state_.counts, report, placing, state_.options.answers, step);
}

void Stream::Impl::count(std::span<const StreamEvent> events) {
  for (const StreamEvent& event : events) {
    if (const auto* drift = std::get_if<DriftEvent>(&event.detail)) {
      const bool of_concept = drift->kind == DriftKind::concept_drift;
      bump(of_concept ? state_.counts.concept_drifts : state_.counts.drifts);
    } else if (std::holds_alternative<RepeatEvent>(event.detail)) {
      bump(state_.counts.repeats);
    } else if (std::holds_alternative<AnomalyEvent>(event.detail)) {
      bump(state_.counts.anomalies);
    } else if (std::holds_alternative<InfluenceEvent>(event.detail)) {
      bump(state_.counts.influence_alarms);
    }
  }
}

Step Stream::Impl::pass(const Observation& observation, Lock* entry) {
  Step step;
  step.replayed = !pass_unless_replayed(observation, entry, step);
  return step;
}

bool Stream::Impl::pass_unless_replayed(const Observation& observation, Lock* entry, Step& step) {
  Key* known = state_.find(observation.key);
  if (known == nullptr) {
    const pipeline::KeyRecord* record = state_.ended->record(observation.key);
    if (record != nullptr && state_.take.skips(observation, *record, state_.counts)) return false;
  }
  Key& key = known != nullptr ? *known : state_.find_or_add(observation.key);
  const Reporter report{step.events, state_.counts.rows + 1, state_.label_of(observation.key),
                        observation.time};
  if (!state_.take.admit(observation, key, state_.counts, report)) return false;
  step.row = report.row;
  Observation row = usable(observation);
  const Life life = state_.take.enter(row, key, state_.counts, state_.clock_tolerance());
  const bool new_life = life == Life::next;
  const bool from_machine = life != Life::past && pipeline::is_from_machine(row);
  const bool takes_room = (!row.id.empty() && state_.allow_waiting(row)) || known == nullptr;
  const bool is_large = state_.keys->size() > cached_keys;
  pipeline::Placing place = placing(&key);
  place.late = life == Life::past;
  // Run after the row is entered, so that its own key is never dropped.
  const auto see_to_other_keys = [&] {
    if (takes_room || new_life || pipeline::has_ended(row.status)) {
      state_.keep_within_cap(observation.key, key);
    }
    if (from_machine) state_.look_for_silence(report);
  };
  if (entry != nullptr) see_to_other_keys();
  {
    const auto busy = share();
    const auto own = hold(key.mutex);
    if (entry != nullptr) *entry = {};

    // Run the model first, so that the prefetch of the key's monitors overlaps with it.
    if (is_large) key.footprint.prefetch();
    pipeline::KeyState& machine = key.state.write();
    if (!place.late) machine.hold(row, new_life);
    learn(&key, row, report, place, step);
    if (from_machine) machine.arrive(row, new_life);
    if (from_machine && !row.readings.empty()) {
      watch(machine.watch, row, report, step);
      machine.score = step.score;
      machine.rank = step.rank;
    }
    if (is_large) {
      key.footprint.clear();
      machine.locate(key.footprint);
    }
    count(step.events);
  }
  // Changes to other keys cannot be undone, so make them only once nothing can throw.
  if (entry == nullptr) see_to_other_keys();
  return true;
}

Step Stream::Impl::pass_or_undo(const Observation& observation) {
  const Key* known = state_.find(observation.key);
  auto key = known != nullptr ? std::optional(*known) : std::nullopt;
  if (key) key->model.reset();  // A model undoes its own changes, and is expensive to copy.
  const pipeline::TakeStage take = state_.take;
  const StreamCounts counts = state_.counts;
  const pipeline::SharedPool pool = state_.pool;
  const std::size_t waiting_slots = state_.waiting_slots;
  try {
    return pass(observation, nullptr);
  } catch (...) {
    const std::scoped_lock idle(busy_);
    state_.take = take;
    state_.counts = counts;
    state_.pool = pool;
    state_.waiting_slots = waiting_slots;
    if (Key* changed = state_.find(observation.key); key && changed != nullptr) {
      key->model = std::move(changed->model);
      *changed = *key;
    } else if (changed != nullptr) {
      state_.keys->erase(state_.keys->find(observation.key));
    }
    throw;
  }
}

Step Stream::Impl::update(const Observation& observation) {
  auto entry = hold(entry_);
  if (!observation.words.empty()) return update_words(observation);
  state_.take.check(observation);
  return state_.learn.may_refuse() ? pass_or_undo(observation) : pass(observation, &entry);
}

void Stream::Impl::update(std::size_t rows, const RowAt& row_at, const TakeStep& take_step,
                          bool has_room) {
  auto entry = hold(entry_);
  if (!has_room || state_.learn.may_refuse()) {
    update_or_undo(rows, row_at, take_step);
    return;
  }
  entry = {};
  for (std::size_t i = 0; i < rows; ++i) take_step(i, update(row_at(i)));
}

Step Stream::Impl::pass_rejected(std::string_view text, std::string_view key) {
  if (!state_.take.admit_rejected(text, state_.counts)) return {.replayed = true};
  Step step{.row = state_.counts.rows};
  const Reporter report{step.events, step.row, state_.label_of(key), {}};
  if (Key* known = state_.find(key); known != nullptr && state_.options.label_delay > 0) {
    const auto own = hold(known->mutex);
    learn(known, {}, report, placing(known), step);
  } else if (known == nullptr && !key.empty() && !state_.has_room(1)) {
    state_.take.refuse(state_.capacity(), state_.counts, report);
  }
  return step;
}

Step Stream::Impl::reject(std::string_view text, std::string_view key) {
  const auto entry = hold(entry_);
  return pass_rejected(text, key);
}

Labelled Stream::Impl::label(std::string_view id, Outcome outcome, std::string_view key) {
  const auto entry = hold(entry_);
  if (state_.options.learning != Learning::outcomes || state_.options.label_delay > 0) {
    throw InvalidOptions("this stream takes no outcomes by id: see its learning and label_delay");
  }
  const Observation message{.outcome = outcome, .key = key, .id = id};
  state_.take.check(message);
  if (id.empty()) throw InvalidInput("an outcome's id is empty; pass the id that its row had");
  const std::scoped_lock idle(busy_);
  Labelled result;
  const StreamCounts counts = state_.counts;
  if (state_.learn.awaiting(state_.label_of(key).value_or(""), id) == 0) {
    state_.allow_waiting(message);
  }
  try {
    Key* known = state_.find(key);
    Step unused;
    learn(known, message, {result, counts.rows, state_.label_of(key), {}}, placing(known), unused);
  } catch (...) {
    state_.counts = counts;
    throw;
  }
  count(result);
  result.met = state_.counts.labelled - counts.labelled;
  return result;
}

}  // namespace pairstream
