#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/anomaly/normal.hpp"
#include "pairstream/events.hpp"

// A new key has not yet seen all of its operating states and extremes, so the first occurrence of
// one looks like a drift. The other keys show whether such drifts last. If they mostly do not, a
// new key's drift is held back until it has lasted. A stream's earlier drifts in its residuals are
// used in the same way. A drift has "passed" once its sensor has gone back, and is "on probation"
// until it has passed or lasted.
namespace pairstream::anomaly {

/// Whether earlier drifts passed or lasted.
class Precedents {
 public:
  /// Whether a drift of this severity is likely to pass: `least_lead` more have passed than lasted,
  /// and it is at most `margin` times the largest of them.
  [[nodiscard]] bool doubts(double severity, double least_lead, double margin) const;
  [[nodiscard]] bool mostly_passed(double least_lead) const { return lead_ >= least_lead; }
  void add(bool lasted, double severity);
  void persist(state::Archive& archive);

 private:
  double lead_ = 0;  ///< Drifts that passed, minus those that lasted.
  double largest_passed_ = 0;
};

/// Follows a drift in level or spread, to see whether it lasts.
class Probation {
 public:
  Probation() = default;
  /// `held` means that the event has not been raised. Requires: can_follow(event).
  Probation(const Event& event, bool of_residual, bool held);

  [[nodiscard]] static bool can_follow(const Event& event);

  enum class Outcome { open, passed, lasted };
  /// Takes the row that `normal` has just judged.
  Outcome update(const Normal& normal, const Trace& trace, Row row);

  [[nodiscard]] bool held() const { return held_; }
  [[nodiscard]] bool of_residual() const { return of_residual_; }
  [[nodiscard]] double severity() const { return drift_.severity; }
  [[nodiscard]] std::size_t sensor() const { return drift_.sensors.front(); }
  [[nodiscard]] Event event(std::uint64_t row) const;

  /// Returns whether its first sensor stays.
  bool change_columns(ColumnMap columns);
  [[nodiscard]] bool fits(std::size_t dimension) const;
  void persist(state::Archive& archive);

 private:
  RepeatEvent drift_;  ///< `times` is zero for a plain drift.
  bool of_residual_ = false;
  bool held_ = false;
  double rows_ = 0;
  double readings_ = 0;
  double mean_ = 0;
  double squares_ = 0;  ///< About the mean.
};

/// The drift in an event, or null.
[[nodiscard]] const DriftEvent* drift_in(const Event& event);

}  // namespace pairstream::anomaly
