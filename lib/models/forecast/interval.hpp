#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "models/forecast/arithmetic.hpp"

namespace pairstream::forecasting {

/// How far the interval of one column at one lead reaches, over all keys. A spread is a recent mean
/// size of the errors.
struct Interval {
  /// Takes the size of a key's error into that key's spread, which forgets at `least_rate`.
  void measure(double size, double& key_spread, double least_rate) {
    const double rate = rate_after(++errors, least_rate);
    if (std::isnan(key_spread)) key_spread = spread;
    track(key_spread, size, rate);
    track(spread, size, rate);
  }

  /// Moves each end out after a miss and in after a hit. Its misses then differ from a share `tail`
  /// of all readings by at most its total move over the step size, so the coverage holds in the
  /// long run on any stream, however dependent.
  void calibrate(bool under, bool over, double tail) {
    constexpr double least_step = 0.02;
    constexpr std::uint64_t settling_rows = 2500;
    ++judged;
    covered += static_cast<std::uint64_t>(!under) & static_cast<std::uint64_t>(!over);
    const double step =
        judged < settling_rows ? 1 / std::sqrt(static_cast<double>(judged)) : least_step;
    below = std::max(0.0, below + step * (static_cast<double>(under) - tail));
    above = std::max(0.0, above + step * (static_cast<double>(over) - tail));
  }

  static void members(Interval& interval, auto visit) {
    visit("below", interval.below);
    visit("above", interval.above);
    visit("spread", interval.spread);
    visit("errors", interval.errors);
    visit("judged", interval.judged);
    visit("covered", interval.covered);
  }

  double below = 0;  ///< The ends, in spreads from the forecast.
  double above = 0;
  double spread = missing;  ///< For a key that has none of its own yet.
  std::uint64_t errors = 0;
  std::uint64_t judged = 0;
  std::uint64_t covered = 0;
};

}  // namespace pairstream::forecasting
