#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "monitor/anomaly/adjuster.hpp"
#include "monitor/anomaly/pool.hpp"
#include "monitor/anomaly/reports.hpp"
#include "monitor/anomaly/running_totals.hpp"
#include "monitor/anomaly/score_ranks.hpp"
#include "monitor/anomaly/scorer.hpp"
#include "monitor/anomaly/unexplained.hpp"
#include "pairstream/anomaly_monitor.hpp"

namespace pairstream::anomaly {

/// Whether a row is scored alone, or as following the recent rows.
enum class Past { none, recent };

/// One stream's anomaly detection. It implements AnomalyMonitor, and each key of a fleet has one.
/// Requires: checked rows, and options whose `given` is sorted.
class Watcher {
 public:
  Watcher(std::size_t dimension, AnomalyOptions options);

  /// An upper estimate, at its full size.
  [[nodiscard]] static std::size_t bytes(std::size_t dimension, bool has_conditions);

  /// `held` is `readings` with the last value of each slow sensor. Appends the events of this row,
  /// whose number is `row`.
  AnomalyScore update(std::uint64_t row, Row readings, Row held, const PoolAccess& pool,
                      std::vector<Event>& events);
  /// Takes a row that is known to be good. It raises nothing, and has no number.
  void learn(Row readings);

  /// What a drift monitor of the readings should be given for the latest row: `readings` without
  /// the effect of the conditions. It is empty while those are not known.
  [[nodiscard]] Row for_drift(Row readings) const;
  /// Takes an event from the readings' drift monitor, numbered by that monitor's count. Returns
  /// whether to raise it. Gives it the latest row's number and adds the expected reading.
  bool admit(Event& event, Row readings, const PoolAccess& pool);

  /// At the end of the stream: appends the drifts that were held back or waiting for more rows.
  void finish(std::vector<Event>& events);

  /// The sensor's predicted reading for the latest row. NaN under unknown conditions.
  [[nodiscard]] double expected(std::size_t sensor) const;
  /// Learns nothing.
  [[nodiscard]] double score(Row readings, Past past) const;
  [[nodiscard]] std::uint64_t row() const { return rows_; }
  void join_pool();
  [[nodiscard]] AnomalySummary summary() const;
  /// Adds the memory that its next row will read.
  void locate(Footprint& footprint) const;
  [[nodiscard]] std::size_t dimension() const { return scorer_.normal().dimension(); }
  [[nodiscard]] const AnomalyOptions& options() const { return options_; }

  /// Forgets what was normal. Rows go on being counted.
  void reset_baseline();
  /// Takes a checked map, and the conditions' new positions. Returns whether the baseline is kept,
  /// which it is unless the first condition has come or one has gone.
  bool change_columns(ColumnMap columns, std::span<const std::size_t> given);
  void persist(state::Archive& archive);

 private:
  [[nodiscard]] bool in_pool() const { return !member_.empty(); }
  void expect_by_conditions(Event& event, Row readings) const;
  void leave_pool();
  void restart_unexplained();
  [[nodiscard]] Row judged(Row readings) const;
  /// Keeps the events from index `first` on that should be raised, and converts them to this
  /// watcher's row numbers and the units of `readings`. They were detected in `as_judged`.
  void settle(std::vector<Event>& events, std::size_t first, Source source, Row readings,
              Row as_judged, const PoolAccess& pool);
  /// A score of zero stands for none.
  struct Scored {
    float score = 0;
    std::uint32_t sensor = 0;
  };
  Scored judge_alone(Row readings, bool raise, const PoolAccess& pool, std::vector<Event>& events);
  std::optional<Scored> ask_pool(Pool& pool, Row readings, std::vector<Event>& events);

  AnomalyOptions options_;
  std::uint64_t rows_ = 0;  ///< The latest row's number.
  std::uint64_t anomalies_ = 0;
  bool known_ = true;  ///< Whether the latest row's conditions are known.
  double recent_score_ = missing;
  RunningTotals totals_;  ///< Used only where no conditions are given.
  Scorer scorer_;
  ScoreRanks ranks_;
  Unexplained unexplained_;
  Reports reports_;
  // Each has one element or none. Unlike std::optional, an empty vector takes almost no memory.
  std::vector<Adjuster> adjuster_;
  std::vector<Member> member_;
};

}  // namespace pairstream::anomaly
