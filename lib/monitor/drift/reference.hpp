#pragma once

#include <algorithm>
#include <cmath>

namespace pairstream::drift {

/// What the earlier windows of one length looked like. Successive windows overlap by 3/4.
struct Reference {
  /// Three windows' worth of readings, the least from which a variance says anything.
  static constexpr float fewest_windows = 12;
  /// Older windows fade, which also keeps a float's running mean from stalling.
  static constexpr float most_windows = 65536;
  /// No limit is tighter than this many standard deviations, or this many times the peak.
  static constexpr float fewest_sigmas = 3;
  static constexpr float peak_margin = 1.5F;

  /// Windows of white noise have stride / variance = 1/2 and are each worth 3/8 of an independent
  /// one. A slower series has shorter strides, and its windows are worth less in proportion.
  static constexpr float worth_per_stride = 0.75F;

  float count = 0;
  float mean = 0;
  float variance = 0;
  float stride = 0;  ///< The mean squared difference between successive windows.
  float peak = 0;    ///< The largest deviation from the mean, which fades.

  /// `change` is the window less the one before.
  void learn(float window, float change, float peak_kept) {
    const float deviation = count == 0 ? 0 : window - mean;
    count = std::min(count + 1, most_windows);
    const float weight = 1 / count;
    mean += weight * (window - mean);
    variance += weight * (deviation * (window - mean) - variance);
    stride += weight * (change * change - stride);
    peak = std::max(peak * peak_kept, std::abs(deviation));
  }

  [[nodiscard]] bool armed() const { return count >= fewest_windows; }

  /// Whether it has seen the series turn often enough to say where its middle is. One that has
  /// only trended so far has no baseline to depart from.
  [[nodiscard]] bool settled(float settled_freedom) const {
    // freedom() > settled_freedom, with no division.
    return armed() && worth_per_stride * stride * count > (settled_freedom - 1) * variance;
  }

  /// How many independent windows the variance is worth.
  [[nodiscard]] float freedom() const {
    const float ratio = variance > 2 * stride ? stride / variance : 0.5F;
    return 1 + worth_per_stride * ratio * count;
  }

  /// The deviation that chance passes with a probability under exp(-surprise): by Student's tail,
  /// which is wide while little is known, or by a Gaussian one given `skew` more surprise.
  [[nodiscard]] float limit(float surprise, float skew) const;

  /// How far the peak lies beyond the reach of a Gaussian series: the sign of a heavy tail.
  [[nodiscard]] float overshoot() const;

  /// False if `deviation` is under every limit, as nearly all are; much cheaper than limit().
  [[nodiscard]] bool is_far(float deviation) const {
    return std::abs(deviation) > peak_margin * peak &&
           deviation * deviation > fewest_sigmas * fewest_sigmas * variance && armed();
  }
};

}  // namespace pairstream::drift
