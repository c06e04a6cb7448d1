#include "pipeline/tutor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "pipeline/fingerprint.hpp"

namespace pairstream::pipeline {
namespace {

/// A life is taught in strides of about 0.618 of it, so that any few lessons span the whole.
constexpr std::size_t golden_stride = 79;
static_assert(std::gcd(golden_stride, LifeHistory::most_rows) == 1, "each row must get its turn");

}  // namespace

std::uint64_t waiting_name(std::string_view key, std::string_view id) {
  return hash_text(id, hash_text(key));
}

void Tutor::count(std::uint64_t& total, std::uint64_t amount) const {
  if (threaded) {
    bump(total, amount);
  } else {
    total += amount;  // An atomic addition would be 2% of a row's cost.
  }
}

RankerStep Tutor::score(Row readings) const {
  if (readings.empty()) return {.score = missing, .rank = missing};
  return appraise(model.serving(), readings);
}

HeldRow Tutor::held(const Observation& observation, const RankerStep& step) const {
  if (observation.readings.empty()) return {};
  return {.readings = observation.readings,
          .row = report.row,
          .score = step.score,
          .time = observation.time};
}

void Tutor::teach(const HeldRow& row, Outcome outcome) const {
  count(counts.labelled);
  model.take({row.readings, outcome, {row.row, report.key.value_or(""), row.time}, row.score},
             frozen, report);
}

RankerStep Tutor::at_once(const Observation& observation) const {
  if (std::isnan(observation.outcome.value)) return score(observation.readings);
  if (observation.readings.empty()) {
    if (observation.status != Status::stopped) count(counts.unmatched);
    return score({});
  }
  count(counts.labelled);
  const RowOrigin origin{report.row, report.key.value_or(""), observation.time};
  return model.take({observation.readings, observation.outcome, origin}, frozen, report);
}

RankerStep Tutor::after_delay(const Observation& observation, DelayLine& line) const {
  const RankerStep step = score(observation.readings);
  const HeldRow due = line.due();
  if (std::isnan(observation.outcome.value)) {
    if (due.row != 0) count(counts.expired);
  } else if (due.row != 0) {
    teach(due, observation.outcome);
  } else {
    count(counts.unmatched);
  }
  line.push(held(observation, step));
  return step;
}

RankerStep Tutor::by_id(const Observation& observation, WaitingRoom& room) const {
  const std::uint64_t name = waiting_name(report.key.value_or(""), observation.id);
  const bool labelled = !std::isnan(observation.outcome.value);
  if (labelled && !observation.readings.empty()) return at_once(observation);

  const RankerStep step = score(observation.readings);
  if (!observation.readings.empty()) {
    if (const auto early = room.take_outcome(name)) {
      teach(held(observation, step), *early);
    } else {
      count(counts.expired, room.hold(name, held(observation, step)));
    }
  } else if (labelled) {
    if (const auto row = room.take(name)) {
      teach(*row, observation.outcome);
    } else {
      count(counts.unmatched);
      room.hold_outcome(name, observation.outcome);
    }
  }
  return step;
}

RankerStep Tutor::by_failure(const Observation& observation, Machine& machine) const {
  machine.grow_older(observation);
  const RankerStep step = score(observation.readings);
  if (!observation.readings.empty()) {
    HeldRow row = held(observation, step);
    row.age = machine.age;
    machine.history.offer(row);
  }
  if (!has_ended(observation.status)) return step;

  const HeldRows& rows = machine.history.rows();
  for (std::size_t turn = 0; turn < LifeHistory::most_rows; ++turn) {
    const std::size_t slot = turn * golden_stride % LifeHistory::most_rows;
    if (slot >= rows.size()) continue;
    // Negated, so that a higher outcome is an earlier failure. A removed machine had longer to
    // live.
    const double outcome =
        -std::clamp(machine.age - rows[slot].age, 0.0, std::numeric_limits<double>::max());
    teach(rows[slot], observation.status == Status::failed ? outcome : Outcome::at_most(outcome));
  }
  machine.history.clear();
  return step;
}

}  // namespace pairstream::pipeline
