#pragma once

#include <cstdint>
#include <optional>

#include "pairstream/version.hpp"

namespace pairstream {

/// What a stream reports for each row besides its score. These options may change at any time.
struct AnswerOptions {
  /// Under Learning::failures, `probability` is that of a failure within this time. It is in the
  /// units of Observation::clock, or else in the key's rows.
  std::optional<double> within{};
  /// An alert is raised when a key's rank stays above this, and cleared when it stays well below.
  std::optional<double> alert_above{};
  /// Each step gets its `reasons` and `shares`, at the cost of up to ten scores for each sensor.
  bool reasons = false;

  void validate() const;
  bool operator==(const AnswerOptions&) const = default;
};

/// Whether a model's scores use each key's earlier rows.
enum class HistoryUse {
  off,        ///< Turned off in the options.
  untested,   ///< There have been too few outcomes to tell whether it helps.
  unhelpful,  ///< Validation did not show that it helps, so each row is scored alone.
  used,
};

struct HistorySummary {
  HistoryUse use = HistoryUse::off;
  std::optional<double> gain{};  ///< Concordance gained, on rows that were left out of the fit.
  /// Rows scored without history because they were clearly out of order, as in a shuffled file.
  std::uint64_t unordered_rows = 0;

  bool operator==(const HistorySummary&) const = default;
};

}  // namespace pairstream
