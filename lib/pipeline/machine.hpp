#pragma once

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
