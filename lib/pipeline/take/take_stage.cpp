#include "pipeline/take/take_stage.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/checks.hpp"

namespace pairstream::pipeline {

void TakeStage::check(const Observation& observation, std::string_view earlier_key) const {
  if (!observation.readings.empty()) check_row(observation.readings, dimension_);
  if (!observation.fresh.empty()) check_row(observation.fresh, dimension_);
  check_outcome(observation.outcome.value);
  if (std::isinf(observation.clock)) {
    throw InvalidInput("a row's clock is infinite; pass NaN for a missing one");
  }
  if (many_keys_ || observation.key.empty()) return;
  const std::string_view own = only_key_.empty() ? earlier_key : only_key_;
  if (own.empty() || own == observation.key) return;
  throw InvalidInput(
      fmt::format(R"(a Pipeline is one stream, but was given the keys "{}" and "{}"; use a Fleet)",
                  own.substr(0, quoted_key_bytes), observation.key.substr(0, quoted_key_bytes)));
}

bool TakeStage::admit(const Observation& observation, Key& key, StreamCounts& counts,
                      const Reporter& report) {
  if (!observation.sequence) return true;
  auto& filter = key.sequence ? *key.sequence : key.sequence.emplace();
  const Admission admission = replays_.admit(observation, report.key.value_or(""), filter.write());
  if (admission.restart) {
    ++counts.restarts;
    report(*admission.restart);
  }
  if (admission.first_doubt) report(DoubtfulEvent{*observation.sequence});
  counts.doubtful += admission.doubtful;
  counts.replayed += admission.replay;
  return !admission.replay;
}

bool TakeStage::skips(const Observation& observation, const KeyRecord& record,
                      StreamCounts& counts) {
  if (!observation.sequence || !record.sequence) return false;
  SequenceFilter filter = **record.sequence;
  ReplayGuard replays = replays_;
  if (!replays.admit(observation, observation.key, filter).replay) return false;
  replays_ = std::move(replays);
  ++counts.replayed;
  return true;
}

Life TakeStage::enter(Observation& row, Key& key, StreamCounts& counts, double tolerance) {
  if (!many_keys_ && only_key_.empty() && !row.key.empty()) only_key_ = row.key;
  ++counts.rows;
  if (key.last_row == 0) key.last_row = counts.rows;
  if (!is_from_machine(row)) return Life::present;
  // A status may stay at "failed" until the repair.
  const bool repeats_ending = has_ended(row.status) && row.status == key.status;
  const bool late = !repeats_ending && key.is_late(row.clock);
  if (repeats_ending || (late && has_ended(row.status))) row.status = Status::stopped;
  if (row.status == Status::stopped) row.readings = {};
  counts.stopped += row.status == Status::stopped;
  counts.late += late;
  if (late) return Life::past;

  counts.watched += !row.readings.empty();
  counts.failures += row.status == Status::failed;
  counts.removals += row.status == Status::removed;
  key.last_row = counts.rows;
  key.stale = false;
  clock_.hear(row.clock, key, tolerance);
  if (repeats_ending) return Life::present;

  const bool reborn = has_ended(std::exchange(key.status, row.status));
  if (reborn && row.clock <= key.ended_clock) key.ended_clock = missing;  // Its clock began again.
  if (reborn || std::isnan(key.birth) || row.clock < key.birth) key.birth = row.clock;
  if (has_ended(row.status)) {
    key.ended_birth = key.birth;
    key.ended_clock = row.clock;
  }
  return reborn ? Life::next : Life::present;
}

void TakeStage::refuse(std::size_t capacity, StreamCounts& counts, const Reporter& report) {
  constexpr std::uint64_t rows_between_events = 1000;
  ++counts.refused;
  if (counts.rows < next_refusal_) return;
  next_refusal_ = counts.rows + rows_between_events;
  report(RefusedEvent{.capacity = capacity, .refused = counts.refused});
}

bool TakeStage::admit_rejected(std::string_view text, StreamCounts& counts) {
  if (replays_.is_replayed_reject(text, counts.rows == 0)) {
    ++counts.replayed;
    return false;
  }
  ++counts.rejected;
  ++counts.rows;
  return true;
}

void TakeStage::change_columns(ColumnMap columns) {
  dimension_ = columns.size();
  replays_.change_columns(columns);
}

void TakeStage::persist(state::Archive& archive) {
  archive.field("only_key", only_key_);
  archive.field("replays", replays_);
  archive.contents(clock_);
  archive.field("next_refusal", next_refusal_);
}

}  // namespace pairstream::pipeline
