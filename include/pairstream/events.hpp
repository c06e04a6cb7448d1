#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "pairstream/version.hpp"

namespace pairstream {

enum class Monitor { drift, concept_drift, convergence, influence };

enum class DriftKind {
  level,
  spread,
  dynamics,       ///< How a reading depends on the sensor's earlier readings.
  relation,       ///< How sensors move together.
  stuck,          ///< A sensor that used to vary repeats one value.
  wear,           ///< A slow departure from the first baseline.
  concept_drift,  ///< How the readings relate to the outcome.
  trend,          ///< A sensor has moved one way since its first rows.
  gaps,           ///< The share of readings that are missing.
};

enum class Convergence { undecided, converging, not_converging };

/// The monitor has finished warming up, and can now detect a change.
struct ReadyEvent {
  Monitor monitor = Monitor::drift;

  bool operator==(const ReadyEvent&) const = default;
};

struct DriftEvent {
  DriftKind kind = DriftKind::level;
  std::vector<std::size_t> sensors;  ///< Column positions, strongest first.
  std::uint64_t onset = 0;           ///< The estimated row at which the change began.
  double before = 0;  ///< In the first sensor's own units; a concordance for a concept drift.
  double after = 0;
  double severity = 0;       ///< The size of the change, in the sensor's standard deviations.
  std::string onset_time{};  ///< The time of the onset's row, in a stream whose rows have times.
  /// For a change in a residual: the first sensor's reading as predicted from the conditions and
  /// the other sensors, and its actual reading.
  std::optional<double> expected{};
  std::optional<double> measured{};

  bool operator==(const DriftEvent&) const = default;
};

/// A rare change that has occurred before.
struct RepeatEvent : DriftEvent {
  std::uint64_t times = 0;  ///< Occurrences, including this one.

  bool operator==(const RepeatEvent&) const = default;
};

/// A change has become so frequent that it is no longer reported.
struct HabitEvent {
  DriftKind kind = DriftKind::level;
  std::vector<std::size_t> sensors;
  double share = 0;  ///< The share of the time spent in the changed state.

  bool operator==(const HabitEvent&) const = default;
};

/// A short excursion, raised once for each episode.
struct AnomalyEvent {
  std::vector<std::size_t> sensors;  ///< Largest contribution first.
  std::uint64_t onset = 0;
  double severity = 0;  ///< In the first sensor's standard deviations.
  std::string onset_time{};
  std::optional<double> expected{};  ///< Of the first sensor.
  std::optional<double> measured{};

  bool operator==(const AnomalyEvent&) const = default;
};

/// The operating conditions are unlike any seen before. This is a notice, not an alarm.
struct NewConditionsEvent {
  std::vector<std::size_t> sensors;

  bool operator==(const NewConditionsEvent&) const = default;
};

/// The stream is back at its first baseline.
struct RecoveredEvent {
  std::vector<std::size_t> sensors;  ///< Those that had left it.

  bool operator==(const RecoveredEvent&) const = default;
};

/// Sensors that used to report have stopped.
struct MissingEvent {
  std::vector<std::size_t> sensors;
  std::uint64_t onset = 0;

  bool operator==(const MissingEvent&) const = default;
};

/// The convergence check has changed its verdict.
struct ConvergenceEvent {
  Convergence state = Convergence::undecided;
  double distance = 0;  ///< Recent movement of the mean embedding, relative to its length.
  double slope = 0;     ///< Of log distance on log rows.

  bool operator==(const ConvergenceEvent&) const = default;
};

/// A row, or a burst of rows from `onset` on, had far more influence on the model than the largest
/// values that are usual for the stream.
struct InfluenceEvent {
  std::uint64_t onset = 0;
  double influence = 0;
  double threshold = 0;

  bool operator==(const InfluenceEvent&) const = default;
};

/// A device's sequence counter started again.
struct RestartEvent {
  std::int64_t from = 0;
  std::int64_t to = 0;

  bool operator==(const RestartEvent&) const = default;
};

/// Rows from this one on are accepted although they may be replays, because the history needed to
/// tell is no longer kept.
struct DoubtfulEvent {
  std::int64_t sequence = 0;

  bool operator==(const DoubtfulEvent&) const = default;
};

/// The memory cap has no room for a new key. It is raised at most once in 1,000 rows.
struct RefusedEvent {
  std::uint64_t capacity = 0;  ///< The most keys in service that the cap allows.
  std::uint64_t refused = 0;   ///< Rows refused so far.

  bool operator==(const RefusedEvent&) const = default;
};

/// A key has gone silent.
struct StaleEvent {
  std::uint64_t last_seen = 0;  ///< The fleet's row at which it last reported.

  bool operator==(const StaleEvent&) const = default;
};

/// A fleet has forgotten an idle key, as it was asked to.
struct DroppedEvent {
  std::uint64_t last_seen = 0;

  bool operator==(const DroppedEvent&) const = default;
};

struct Rename {
  std::string from;
  std::string to;

  bool operator==(const Rename&) const = default;
};

/// The stream's sensors have changed.
struct ColumnsEvent {
  std::vector<std::string> added;
  std::vector<std::string> retired;
  std::vector<Rename> renamed;

  bool operator==(const ColumnsEvent&) const = default;
};

/// A key's rank has stayed above AnswerOptions::alert_above. The fields are those of its Step.
struct AlertEvent {
  double score = 0;
  double rank = 0;
  std::vector<std::size_t> reasons;
  std::optional<double> probability{};
  std::optional<double> time_left{};
  std::optional<double> time_left_lower{};
  std::optional<double> time_left_upper{};

  bool operator==(const AlertEvent&) const = default;
};

/// The rank of a key under alert is well below the threshold again, or its machine has failed or
/// been removed.
struct ClearedEvent {
  std::optional<double> rank{};

  bool operator==(const ClearedEvent&) const = default;
};

/// An event that a monitor raises. A monitor's `update` returns a view of the events that the row
/// raised, usually none, which stays valid until the next call on that monitor.
struct Event {
  std::uint64_t row = 0;  ///< Counts from 1.
  std::variant<ReadyEvent, DriftEvent, RecoveredEvent, MissingEvent, ConvergenceEvent,
               InfluenceEvent, RestartEvent, StaleEvent, DroppedEvent, ColumnsEvent, RepeatEvent,
               HabitEvent, AnomalyEvent, NewConditionsEvent, DoubtfulEvent, RefusedEvent,
               AlertEvent, ClearedEvent>
      detail;

  bool operator==(const Event&) const = default;
};

/// An event of a Pipeline or a Fleet. Its row and onset are in that stream's row numbers.
struct StreamEvent : Event {
  std::optional<std::string> key;  ///< The key that it is about, in a fleet.
  std::string time;                ///< Of the row that raised it; empty if that had none.

  bool operator==(const StreamEvent&) const = default;
};

}  // namespace pairstream
