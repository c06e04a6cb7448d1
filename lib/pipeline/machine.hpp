#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "pairstream/stream.hpp"
#include "pipeline/late_labels.hpp"
#include "pipeline/reporter.hpp"
#include "pipeline/row_map.hpp"

namespace pairstream::pipeline {

[[nodiscard]] inline bool has_ended(Status status) {
  return status == Status::failed || status == Status::removed;
}

/// Where a machine's next row will look first. In a large fleet each place is on a page of its own,
/// far from the processor, and following the pointers to them would wait for each in turn.
struct Footprint {
  std::array<const void*, 4> places{};

  /// Harmless if the machine has moved since.
  void prefetch() const {
    constexpr std::size_t line = 64;
    for (const void* place : places) {
      for (std::size_t at = 0; at < 3 * line && place != nullptr; at += line) {
        __builtin_prefetch(static_cast<const char*>(place) + at);
      }
    }
  }
};

/// What a stream keeps about one key's readings: its monitors, and its rows that await outcomes.
struct Machine {
  Machine(std::size_t dimension, const PipelineOptions& options);

  /// An upper estimate, at its full size.
  [[nodiscard]] static std::size_t bytes(std::size_t dimension, const PipelineOptions& options);

  /// Takes note of a row's status and time. `new_life` follows a failure or a removal.
  void arrive(const Observation& observation, bool new_life);
  void grow_older(const Observation& observation);
  void watch(Row readings, const Reporter& report);
  void reset_baseline();
  [[nodiscard]] Footprint footprint() const {
    return {{this, &drift.options(), &convergence.options(), rows.frontier()}};
  }

  [[nodiscard]] std::size_t pending() const { return delayed.pending() + history.rows().size(); }
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

  DriftMonitor drift;
  ConvergenceMonitor convergence;
  double score = missing;  ///< The latest.
  double rank = missing;
  double age = 0;  ///< Its latest clock, or else its running rows.
  bool clocked = false;
  std::string last_time;
  RowMap rows;
  DelayLine delayed;
  LifeHistory history;
};

}  // namespace pairstream::pipeline
