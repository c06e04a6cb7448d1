#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "pipeline/key_table.hpp"
#include "pipeline/take/replay_guard.hpp"
#include "pipeline/take/stream_clock.hpp"

namespace pairstream::pipeline {

/// Whether the message comes from the machine, and is not only an outcome for one of its rows.
[[nodiscard]] inline bool is_from_machine(const Observation& observation) {
  return !observation.readings.empty() || observation.status != Status::running ||
         observation.reset_baseline;
}

/// To which of its machine's lives a row belongs.
enum class Life { past, present, next };

/// Checks each row, skips it if it is a replay, and numbers and counts it.
class TakeStage {
 public:
  TakeStage(std::size_t dimension, bool many_keys)
      : dimension_(dimension),
        many_keys_(many_keys),
        replays_(std::max<std::size_t>(dimension, 1)) {}

  /// Throws InvalidInput with the cause. `earlier_key` is that of the batch's rows before this one.
  void check(const Observation& observation, std::string_view earlier_key = {}) const;
  /// Returns whether the row is new.
  bool admit(const Observation& observation, Key& key, StreamCounts& counts,
             const Reporter& report);
  /// Whether the row of an evicted key is a replay. If not, nothing changes.
  bool skips(const Observation& observation, const KeyRecord& record, StreamCounts& counts);
  /// Counts a new row, and notes that its key was heard from. A repeated `failed` or `removed`
  /// becomes `stopped`. Clocks that differ by more than `tolerance` are given an offset.
  Life enter(Observation& row, Key& key, StreamCounts& counts, double tolerance);
  /// Counts a row that the caller could not use. Returns whether it is new.
  bool admit_rejected(std::string_view text, StreamCounts& counts);
  /// Counts a rejected row whose key found no room.
  void refuse(std::size_t capacity, StreamCounts& counts, const Reporter& report);
  [[nodiscard]] double now() const { return clock_.now(); }

  /// Copies the state that does not depend on the columns.
  void continue_from(const TakeStage& earlier) {
    only_key_ = earlier.only_key_;
    clock_ = earlier.clock_;
  }
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  std::size_t dimension_;
  bool many_keys_;
  std::string only_key_;  ///< Of a pipeline, once a row has had one.
  ReplayGuard replays_;
  StreamClock clock_;
  std::uint64_t next_refusal_ = 0;  ///< The row from which another RefusedEvent is allowed.
};

}  // namespace pairstream::pipeline
