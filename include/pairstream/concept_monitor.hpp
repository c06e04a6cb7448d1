#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/events.hpp"
#include "pairstream/outcome.hpp"

namespace pairstream {

struct ConceptOptions {
  double false_alarm_rows = 1e6;  ///< Labelled rows per false alarm, at least.

  void validate() const;
  bool operator==(const ConceptOptions&) const = default;
};

struct ConceptSummary {
  std::uint64_t rows = 0;  ///< Labelled rows seen.
  bool ready = false;  ///< It could detect a drop to chance level. False for a while after a drift.
  std::optional<double> usual_concordance;  ///< Since the last drift.
  std::uint64_t drifts = 0;

  bool operator==(const ConceptSummary&) const = default;
};

/// Detects when a model's scores stop ordering the outcomes as well as they did.
///
/// It works with any model. Each row is paired with a sample of earlier rows, and the concordance
/// of the latest window is compared with that of earlier windows of the same length, for many
/// lengths at once. The threshold therefore adapts to dependent rows and to runs of equal labels.
/// Unusual scores mean that the readings have changed, so while they last only a reversal of the
/// order is reported.
class ConceptMonitor {
 public:
  explicit ConceptMonitor(const ConceptOptions& options = {});

  /// Takes a score that was computed before its outcome was learned. Scores should keep their
  /// meaning over time, as a rank does. Events are numbered by `row` if it is given, and otherwise
  /// by counting calls. The call is ignored if the score or the outcome is NaN.
  /// Throws InvalidInput for an infinite value. Cost: O(1).
  std::span<const Event> update(double score, Outcome outcome,
                                std::optional<std::uint64_t> row = {});
  void reset();

  [[nodiscard]] const ConceptOptions& options() const;
  [[nodiscard]] ConceptSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static ConceptMonitor load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
