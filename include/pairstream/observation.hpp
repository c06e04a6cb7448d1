#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/events.hpp"
#include "pairstream/outcome.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

/// What a machine was doing when it sent a row.
enum class Status {
  running,
  stopped,  ///< The row is numbered, but not scored, monitored or learned from.
  /// The last row of a life (a run up to failure or removal). Repeats count as stopped, and any
  /// later row begins a new life.
  failed,
  removed,  ///< Its last row, though it had not failed.
};

/// One row of a stream, borrowed from the caller: `update({.readings = x, .outcome = y})`.
struct Observation {
  /// May be left empty in a message that only brings a late outcome, a status or a reset.
  Row readings{};
  /// The row's own outcome, unless `label_delay` or `id` makes it an earlier row's.
  Outcome outcome{};
  std::string_view key{};   ///< Any bytes. A Pipeline takes one key, or none.
  std::string_view time{};  ///< Any text. It is passed on to events and summaries.
  /// The time as a number, in any one unit. It measures `stale_time` and the time to a failure,
  /// which without it is counted in the key's rows.
  double clock = missing;
  /// The sender's counter, one per key. With it, a replay (a row sent again) is skipped.
  std::optional<std::int64_t> sequence{};
  /// Names the row within its key. A row with no outcome is stored under this name until its
  /// outcome arrives. An outcome goes to all the rows stored under the name, if there are any.
  std::string_view id{};
  Status status = Status::running;
  bool reset_baseline = false;  ///< Learn a new baseline from this row on, as after a repair.
  /// `readings`, but NaN where a value was only carried forward from an earlier row. If it is
  /// empty, the stream itself carries forward the sensors that have been mostly missing from their
  /// start.
  Row fresh{};
  /// One for each of the stream's categories. `readings` then has only the numeric sensors.
  std::span<const std::string_view> words{};
};

/// A stream's results for one row.
struct Step {
  std::uint64_t row = 0;   ///< Counts from 1, over all keys. Zero for a replay.
  double score = missing;  ///< From before learning. NaN with no model or readings, or if stopped.
  double rank = missing;
  bool replayed = false;  ///< The row had been received before, and was skipped.
  std::vector<StreamEvent> events{};
  /// Of the higher of two outcomes, or of a failure within AnswerOptions::within. NaN until known.
  double probability = missing;
  /// Under Learning::failures, once two machines have failed: the median and a 90% interval.
  double time_left = missing;
  double time_left_lower = missing;
  double time_left_upper = missing;
  /// With AnswerOptions::reasons: up to three columns that contribute most to the score, strongest
  /// first, and every column's signed share. The shares sum to the score minus a typical row's.
  std::vector<std::size_t> reasons{};
  std::vector<double> shares{};
  double anomaly = missing;  ///< As in AnomalyScore. NaN with no readings, or when stopped.
  double anomaly_rank = missing;
  std::optional<std::size_t> sensor{};  ///< The column that contributes most to `anomaly`.
};

/// The Step of a row that was made from single readings, with that row.
struct RowStep : Step {
  std::string key{};
  std::string time{};
  double clock = missing;
  std::vector<double> readings{};  ///< As the model saw them, with any held values.
};

}  // namespace pairstream
