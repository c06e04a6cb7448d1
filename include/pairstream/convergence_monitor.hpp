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

struct ConvergenceOptions {
  std::uint64_t seed = 1;  ///< Of the random features.

  void validate() const {}
  bool operator==(const ConvergenceOptions&) const = default;
};

/// One check: the largest |mu_k - mu_n| / |mu_n| for k from n/4 to n, where mu_k is the mean
/// embedding of the record's first k rows. The record is the rows since the last reset, after a
/// warm-up that sets the scale.
struct ConvergencePoint {
  std::uint64_t row = 0;
  double distance = 0;

  bool operator==(const ConvergencePoint&) const = default;
};

struct ConvergenceSummary {
  std::uint64_t rows = 0;
  bool ready = false;  ///< The record is long enough for a verdict.
  Convergence state = Convergence::undecided;
  std::optional<double> distance;  ///< At the latest check.
  std::optional<double> slope;     ///< Of log distance on log rows; -0.5 for a mixing stream.
  /// The number of independent rows that would estimate the distribution equally well.
  std::optional<double> effective_sample_size;
  std::vector<ConvergencePoint> curve;  ///< Every check so far: four each time the record doubles.

  bool operator==(const ConvergenceSummary&) const = default;
};

/// Checks whether the stream's empirical distribution is approaching a limit. This is empirical
/// weak convergence, under which kernel methods stay consistent however dependent the rows are.
///
/// No finite record proves a limit, so a verdict describes the recent record. docs/monitors.md
/// gives the method. A call that throws InvalidInput has changed nothing.
class ConvergenceMonitor {
 public:
  explicit ConvergenceMonitor(std::size_t dimension, const ConvergenceOptions& options = {});

  /// Raises a ReadyEvent, then a ConvergenceEvent for each change of verdict.
  /// Cost: O(d); no allocation between checks.
  std::span<const Event> update(Row row);

  /// Starts a new record from the next row, and learns the scale again. Row numbering continues.
  void reset_baseline();
  /// Starts a new record unless the columns are unchanged, since the joint distribution differs.
  void change_columns(ColumnMap columns);
  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const ConvergenceOptions& options() const;
  [[nodiscard]] ConvergenceSummary summary() const;
  /// summary().state, at no cost.
  [[nodiscard]] Convergence state() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static ConvergenceMonitor load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
