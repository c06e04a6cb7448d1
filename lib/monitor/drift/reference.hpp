#pragma once

#include <cstddef>
#include <cstdint>

#include "monitor/drift/lanes.hpp"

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

  [[nodiscard]] bool armed() const { return count >= fewest_windows; }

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
};

/// The references of several series, side by side.
template <std::size_t Series>
struct References {
  using Floats = Lanes<float, Series>;
  using Mask = Lanes<std::int32_t, Series>;

  Floats count{};
  Floats mean{};
  Floats variance{};
  Floats stride{};
  Floats peak{};

  [[nodiscard]] Reference operator[](std::size_t f) const {
    return {count[f], mean[f], variance[f], stride[f], peak[f]};
  }

  /// `change` is the window less the one before.
  void learn(Floats window, Floats change, float peak_kept) {
    const Floats deviation = count == 0 ? 0 : window - mean;
    count = count < Reference::most_windows ? count + 1 : count;
    const Floats weight = 1 / count;
    mean += weight * (window - mean);
    variance += weight * (deviation * (window - mean) - variance);
    stride += weight * (change * change - stride);
    peak = larger(peak * peak_kept, larger(deviation, -deviation));
  }

  void take(const References& other, Mask where) {
    count = where ? other.count : count;
    mean = where ? other.mean : mean;
    variance = where ? other.variance : variance;
    stride = where ? other.stride : stride;
    peak = where ? other.peak : peak;
  }

  /// Whether it has seen the series turn often enough to say where its middle is. One that has
  /// only trended so far has no baseline to depart from.
  [[nodiscard]] Mask settled(float settled_freedom) const {
    // freedom() > settled_freedom, with no division.
    return armed() &
           (Reference::worth_per_stride * stride * count > (settled_freedom - 1) * variance);
  }

  /// False if `deviation` is under every limit, as nearly all are; much cheaper than limit().
  [[nodiscard]] Mask is_far(Floats deviation) const {
    constexpr float fewest_variances = Reference::fewest_sigmas * Reference::fewest_sigmas;
    return armed() & (larger(deviation, -deviation) > Reference::peak_margin * peak) &
           (deviation * deviation > fewest_variances * variance);
  }

  [[nodiscard]] Mask armed() const { return count >= Reference::fewest_windows; }
};

}  // namespace pairstream::drift
