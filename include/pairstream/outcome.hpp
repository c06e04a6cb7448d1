#pragma once

#include "pairstream/rows.hpp"

namespace pairstream {

/// A row's outcome: binary, ordinal or real. NaN is missing. Any number converts to one.
struct Outcome {
  double value = missing;
  /// The true outcome is only known to be `value` or less, so it is paired only with higher
  /// outcomes that are not censored.
  bool censored = false;

  Outcome() = default;
  Outcome(double exact) : value(exact) {}
  [[nodiscard]] static Outcome at_most(double bound) {
    Outcome outcome(bound);
    outcome.censored = true;
    return outcome;
  }
};

}  // namespace pairstream
