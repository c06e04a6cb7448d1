#pragma once

#include <algorithm>
#include <cmath>

#include "monitor/drift/tune.hpp"

namespace pairstream::drift {

TUNE(fewest_windows, 8);
TUNE(peak_margin, 1.5);
TUNE(prior_freedom, 3);
TUNE(settled_freedom, 6);
TUNE(freedom_slope, 0.75);

/// What the earlier windows of one length looked like. Successive windows overlap by 3/4.
struct Reference {
  /// Older windows fade, which also keeps a float's running mean from stalling.
  static constexpr float most_windows = 65536;
  /// No limit is tighter than this many standard deviations.
  static constexpr float fewest_sigmas = 3;

  float count = 0;
  float mean = 0;
  float variance = 0;
  float stride = 0;  ///< The mean squared difference between successive windows.
  float peak = 0;    ///< The largest deviation from the mean, which fades.

  void learn(float window, float change, float peak_kept) {
    const float deviation = count == 0 ? 0 : window - mean;
    count = std::min(count + 1, most_windows);
    const float weight = 1 / count;
    mean += weight * (window - mean);
    variance += weight * (deviation * (window - mean) - variance);
    stride += weight * (change * change - stride);
    peak = std::max(peak * peak_kept, std::abs(deviation));
  }

  /// Takes in another regime, whose values lie `offset` higher than it has them.
  void pool(const Reference& other, float offset);

  [[nodiscard]] bool armed() const { return count >= fewest_windows; }

  /// How many independent windows the variance is worth.
  [[nodiscard]] float freedom() const;

  /// The deviation that chance passes with a probability of about exp(-surprise).
  /// Requires: armed().
  [[nodiscard]] float limit(float surprise) const;

  /// False if `deviation` is under every limit, as nearly all are; much cheaper than limit().
  [[nodiscard]] bool is_far(float deviation) const {
    return std::abs(deviation) > peak_margin * peak &&
           deviation * deviation > fewest_sigmas * fewest_sigmas * variance && armed();
  }
};

}  // namespace pairstream::drift
