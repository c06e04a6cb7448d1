#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pairstream/answers.hpp"
#include "pairstream/events.hpp"
#include "pairstream/influence_monitor.hpp"
#include "pairstream/observation.hpp"
#include "pairstream/ranker.hpp"
#include "pairstream/shaper.hpp"

namespace pairstream {

/// A model and the monitors of its outcomes.
struct ModelSummary {
  RankerSummary ranker;  ///< Of the model that gives the scores.
  /// The share of pairs of labelled rows that their scores ordered correctly, each score taken
  /// before its own outcome was known. Estimated from a sample; empty until there is a pair.
  std::optional<double> concordance;
  std::optional<double> rolling_concordance;  ///< Exact, on the last 1,000 labelled rows.
  bool concept_ready = false;
  bool influence_ready = false;
  bool relearning = false;                  ///< A new model is learning beside the old one.
  std::uint64_t replacements = 0;           ///< Times that a new model has replaced the old one.
  std::vector<InfluentialRow> influential;  ///< Largest first.
  HistorySummary history{};

  bool operator==(const ModelSummary&) const = default;
};

/// One key of a fleet, or the one stream of a pipeline.
struct KeySummary {
  std::string key;
  std::uint64_t rows = 0;      ///< Rows that its monitors have seen.
  std::uint64_t last_row = 0;  ///< When it was last seen, as the stream's row and as its time.
  std::string last_time;
  std::optional<double> score;  ///< Its latest.
  std::optional<double> rank;
  Status status = Status::running;
  bool stale = false;
  bool ready = false;                       ///< Its drift monitor can detect a change.
  std::optional<double> baseline_distance;  ///< From its first baseline, once there is one.
  Convergence convergence = Convergence::undecided;
  std::uint64_t drifts = 0;
  std::uint64_t anomalies = 0;
  std::optional<double> anomaly{};  ///< Its mean anomaly score over about the last 16 rows.
  /// The highest sequence number since its counter last restarted. A consumer can resume from it.
  std::optional<std::int64_t> last_sequence{};
  /// As in Step, for its latest row. The reasons are the columns' names.
  std::optional<double> probability{};
  std::optional<double> time_left{};
  std::optional<double> time_left_lower{};
  std::optional<double> time_left_upper{};
  std::vector<std::string> reasons{};
  std::vector<double> shares{};
  bool alerting = false;

  bool operator==(const KeySummary&) const = default;
};

/// What became of the rows and outcomes that a stream was given.
struct StreamCounts {
  std::uint64_t rows = 0;      ///< Row numbers given out, which replays do not get.
  std::uint64_t rejected = 0;  ///< By the caller.
  std::uint64_t replayed = 0;  ///< Skipped since the stream was built or loaded; never saved.
  std::uint64_t stopped = 0;
  std::uint64_t watched = 0;    ///< Rows that the monitors of the readings saw.
  std::uint64_t labelled = 0;   ///< Rows that received their outcome.
  std::uint64_t expired = 0;    ///< Rows that were discarded while waiting for one.
  std::uint64_t unmatched = 0;  ///< Late outcomes for which no row was waiting.
  std::uint64_t failures = 0;
  std::uint64_t removals = 0;
  std::uint64_t restarts = 0;  ///< Of sequence counters.
  std::uint64_t drifts = 0;    ///< In the readings.
  std::uint64_t concept_drifts = 0;
  std::uint64_t influence_alarms = 0;
  std::uint64_t dropped_keys = 0;
  /// Outcomes and failures that were received but not learned from, because the stream was frozen
  /// or uses another Learning.
  std::uint64_t unlearned_outcomes = 0;
  std::uint64_t unlearned_failures = 0;
  std::uint64_t anomalies = 0;
  std::uint64_t doubtful = 0;  ///< Rows that were taken, though they may have been replays.
  std::uint64_t late = 0;      ///< Rows from a life that had ended, which the monitors do not see.
  std::uint64_t refused = 0;   ///< Rejected rows whose key found no room under the memory cap.
  std::uint64_t repeats = 0;   ///< Rare changes that had come before.

  bool operator==(const StreamCounts&) const = default;
};

struct StreamSummary {
  StreamCounts counts;
  std::size_t pending = 0;  ///< Rows that wait for an outcome.
  /// The drift alarms that chance alone would have raised so far, over all keys.
  double expected_false_alarms = 0;
  std::size_t keys = 0;  ///< One for a pipeline. The next four count keys too.
  std::size_t ready = 0;
  std::size_t stale = 0;
  std::size_t converging = 0;
  std::size_t not_converging = 0;
  /// Empty with no model. With a model per key, counts are totals, concordances are means weighted
  /// by rows learned, and a flag is set if it is for any key.
  std::optional<ModelSummary> model;
  std::optional<ShaperSummary> shape{};         ///< Once the stream has been given single readings.
  std::optional<std::int64_t> last_sequence{};  ///< Of a pipeline; a fleet has one for each key.
  std::size_t alerting = 0;                     ///< Keys whose alert has not been cleared.

  bool operator==(const StreamSummary&) const = default;
};

}  // namespace pairstream
