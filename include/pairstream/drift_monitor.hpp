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

struct DriftOptions {
  /// An unchanging stream raises at most about one drift in this many rows, however many sensors it
  /// has. From 100 to 1e15; a smaller value detects changes sooner.
  double false_alarm_rows = 1e6;
  /// Whether to watch how pairs of sensors move together, which is most of the cost of a wide row.
  bool relations = true;

  void validate() const;
  bool operator==(const DriftOptions&) const = default;
};

enum class SensorState {
  warming_up,  ///< Too few readings yet to detect a change.
  steady,      ///< At its first baseline: what was learned before any drift.
  drifted,     ///< Away from its first baseline, and watched for further changes.
  stuck,
  silent,  ///< It has stopped reporting.
};

struct SensorSummary {
  SensorState state = SensorState::warming_up;
  std::optional<double> baseline;  ///< The first baseline's mean, in the sensor's own units.
  /// How far its recent readings lie from the baseline, in level and spread together, as a number
  /// of the baseline's standard deviations.
  std::optional<double> baseline_distance;
  /// The smallest lasting shift that would now be detected, in the sensor's own units.
  std::optional<double> detectable_shift;

  bool operator==(const SensorSummary&) const = default;
};

struct DriftSummary {
  std::uint64_t rows = 0;
  bool ready = false;       ///< It can detect a change in at least one sensor.
  bool at_baseline = true;  ///< False from a drift until the stream recovers.
  std::uint64_t drifts = 0;
  /// In readings. It limits how slow a change can be detected yet.
  std::uint64_t longest_window = 0;
  std::optional<double> baseline_distance;  ///< The largest over the sensors.
  std::vector<SensorSummary> sensors;

  bool operator==(const DriftSummary&) const = default;
};

/// Detects changes in the readings: in level, spread or dynamics, or in how two sensors relate.
///
/// Each window of readings is compared with earlier windows of the same length from the same
/// stream, so the thresholds adapt to dependence, cycles and slow wander. One change raises one
/// drift, and the first baseline is kept until reset_baseline(). docs/monitors.md gives the method
/// and its limits. A call that throws InvalidInput has changed nothing.
class DriftMonitor {
 public:
  explicit DriftMonitor(std::size_t dimension, const DriftOptions& options = {});

  /// Raises ReadyEvent, DriftEvent, RepeatEvent, HabitEvent, RecoveredEvent and MissingEvent. Rows
  /// are tested eight at a time.
  /// Cost: O(d); no allocation unless there is an event.
  std::span<const Event> update(Row row);

  /// The events that would be raised if the stream ended here: it tests the last rows, and stops
  /// waiting to see whether a change lasts. It works on a copy, so the stream may continue, and the
  /// same events may then be raised again.
  [[nodiscard]] std::vector<Event> finish() const;

  /// Learns from rows that are known to be good. They raise no events and get no row numbers.
  void learn(Rows rows);

  /// Learns a new baseline from the rows that follow, for example after a repair. Row numbering
  /// continues, and another ReadyEvent follows.
  void reset_baseline();
  /// Adds, retires or reorders sensors, and keeps the baselines of those that stay.
  void change_columns(ColumnMap columns);
  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const DriftOptions& options() const;
  /// Cost: O(d).
  [[nodiscard]] DriftSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static DriftMonitor load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
