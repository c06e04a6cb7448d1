#pragma once

#include <algorithm>

#include "state/archive.hpp"

namespace pairstream::pipeline {

/// Raises an alert when a key's rank stays above a threshold.
///
/// Rows past the threshold count up and the others count down, so one stray row neither raises an
/// alert nor prevents one. Clearing needs more rows, and a rank that is well below the threshold.
class Alert {
 public:
  /// Returns whether the alert has just been raised or cleared.
  bool update(double rank, double threshold) {
    const double well_below = std::max(1 - clearing_tail * (1 - threshold), threshold / 2);
    const bool against = raised_ ? rank < well_below : rank > threshold;
    evidence_ = against ? evidence_ + 1 : evidence_ - std::min(evidence_, 1U);
    if (evidence_ < (raised_ ? clearing_rows : raising_rows)) return false;
    raised_ = !raised_;
    evidence_ = 0;
    return true;
  }

  [[nodiscard]] bool raised() const { return raised_; }

  void persist(state::Archive& archive) {
    archive.field("raised", raised_);
    archive.field("evidence", evidence_);
  }

 private:
  static constexpr unsigned raising_rows = 4;
  static constexpr unsigned clearing_rows = 16;
  /// A rank is well below the threshold once 1 - rank is this many times 1 - threshold.
  static constexpr double clearing_tail = 3;

  bool raised_ = false;
  unsigned evidence_ = 0;
};

}  // namespace pairstream::pipeline
