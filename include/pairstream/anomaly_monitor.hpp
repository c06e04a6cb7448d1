#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/errors.hpp"
#include "pairstream/events.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

struct AnomalyOptions {
  /// In the long run, an unchanging stream raises at most about one anomaly in this many rows.
  /// From 100 to 1e15.
  double anomaly_rows = 1e5;
  /// The same limit for false drifts in the residuals. A sensor's residual is the part of its
  /// reading that the other sensors do not explain.
  double false_alarm_rows = 1e6;
  /// The columns that are operating conditions, such as load. They help to predict the other
  /// sensors and are not scored themselves.
  std::vector<std::size_t> given{};

  void validate() const;
  bool operator==(const AnomalyOptions&) const = default;
};

/// How unusual one row is.
struct AnomalyScore {
  /// About 1 for an ordinary row, and at most 30. Zero if no sensor has enough history yet.
  double score = 0;
  double rank = 0;  ///< The share of the earlier scores that were lower.
  /// The column that contributes most to the score. Empty if the score is zero.
  std::optional<std::size_t> sensor{};

  bool operator==(const AnomalyScore&) const = default;
};

struct AnomalyStep : AnomalyScore {
  std::span<const Event> events{};  ///< Valid until the next call on the monitor.
};

struct AnomalySummary {
  std::uint64_t rows = 0;
  bool ready = false;  ///< It has seen enough rows to raise an anomaly.
  std::uint64_t anomalies = 0;
  std::optional<double> recent_score{};  ///< The mean over about the last 16 scored rows.

  bool operator==(const AnomalySummary&) const = default;
};

/// Scores how unusual each row is, given the operating conditions, the other sensors and the past.
///
/// It needs no outcome and no reference file. It raises an anomaly for a short excursion, and a
/// drift for a lasting change in the residuals. For drift in the readings themselves use a
/// DriftMonitor, or a Pipeline, which has both. docs/anomalies.md gives the method and its limits.
/// A call that throws InvalidInput has changed nothing.
class AnomalyMonitor {
 public:
  /// Throws InvalidOptions unless `given` are distinct columns, and leave at least one other.
  explicit AnomalyMonitor(std::size_t dimension, const AnomalyOptions& options = {});

  /// Scores the row, and then learns from it. Raises AnomalyEvent, DriftEvent, RepeatEvent,
  /// RecoveredEvent and NewConditionsEvent, and MissingEvent when a condition stops reporting.
  /// `expected`, unless empty, receives each sensor's predicted reading: from the conditions if any
  /// are given, and otherwise from the other sensors. It is NaN for the conditions themselves, and
  /// for every sensor while the conditions are new.
  /// Cost: O(d), in bounded memory.
  AnomalyStep update(Row row, std::span<double> expected = {});
  /// The score that the row would get if it came next, even under new conditions. Nothing is
  /// learned.
  [[nodiscard]] double score(Row row) const;
  /// A score that ignores the preceding rows: the mean squared standard score of the readings and
  /// their residuals. Nothing is learned.
  [[nodiscard]] double score_alone(Row row) const;
  void score_alone(Rows rows, std::span<double> scores) const;

  /// Learns from rows that are known to be good. They raise no events and get no row numbers.
  void learn(Rows rows);
  /// Forgets the baseline, for example after a repair. Row numbering continues.
  void reset_baseline();
  /// Adds, retires or reorders sensors. Those that stay keep their own statistics; the relations
  /// between sensors and the effects of the conditions are learned again.
  void change_columns(ColumnMap columns);
  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const AnomalyOptions& options() const;
  [[nodiscard]] AnomalySummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static AnomalyMonitor load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
