#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/anomaly/watcher.hpp"
#include "pairstream/stream.hpp"
#include "pipeline/reporter.hpp"
#include "pipeline/watch/roles.hpp"
#include "pipeline/watch/row_map.hpp"
#include "pipeline/watch/time_log.hpp"

namespace pairstream::pipeline {

/// The monitors of one key's readings. Their events come out in the stream's rows and times.
class WatchStage {
 public:
  /// With `pooled`, each of the key's lives begins in its fleet's pool.
  WatchStage(std::size_t dimension, const PipelineOptions& options, const ColumnRoles& roles = {},
             bool pooled = false);

  /// An upper estimate, at its full size.
  [[nodiscard]] static std::size_t bytes(std::size_t dimension, const PipelineOptions& options);

  /// `held` is `readings` with the last value of each slow sensor.
  /// Fills in the step's anomaly score.
  void pass(Row readings, Row held, const anomaly::PoolAccess& pool, const Reporter& report,
            Step& step);
  /// At the end of the stream: raises the events that were waiting for more rows.
  void finish(const Reporter& report);
  void learn_baseline(Rows rows);
  void reset_baseline();
  /// `roles` are those after the change.
  void change_columns(ColumnMap columns, const ColumnRoles& roles);

  [[nodiscard]] std::uint64_t rows() const { return rows_.size(); }
  /// The drifts that it has raised, whichever monitor saw them first.
  [[nodiscard]] std::uint64_t drifts(const DriftSummary& of_readings) const {
    return of_readings.drifts + other_drifts_ - withheld_drifts_;
  }
  [[nodiscard]] const anomaly::Watcher& anomaly() const { return anomaly_; }
  [[nodiscard]] const DriftMonitor& drift() const { return drift_; }
  [[nodiscard]] const ConvergenceMonitor& convergence() const { return convergence_; }
  void locate(Footprint& footprint) const;

  void persist(state::Archive& archive);

 private:
  /// These two return `scratch_`, or the row itself where no column is a word's.
  Row without_words(Row readings);
  Row with_words(Row adjusted, Row readings);
  /// For events that the drift monitor has not counted.
  void relay_own(std::span<Event> events, const Reporter& report);
  void relay(Event event, const Reporter& report) const;

  bool pooled_;
  std::vector<std::size_t> words_;
  std::vector<double> scratch_;
  std::uint64_t other_drifts_ = 0;
  std::uint64_t withheld_drifts_ = 0;  ///< Of the readings' monitor: duplicates, or held back.
  anomaly::Watcher anomaly_;
  DriftMonitor drift_;
  ConvergenceMonitor convergence_;
  RowMap rows_;
  TimeLog times_;
};

}  // namespace pairstream::pipeline
