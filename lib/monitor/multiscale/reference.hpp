#pragma once

#include "simd/window_scales.hpp"

namespace pairstream::multiscale {

/// Statistics of the earlier windows of one length. Successive windows overlap by 3/4. A reference
/// is armed once it has enough windows to set a limit.
struct Reference {
  float count = 0;
  float mean = 0;
  float variance = 0;
  float stride = 0;  ///< The mean squared difference between successive windows.
  float peak = 0;    ///< The largest deviation from the mean, which fades.

  [[nodiscard]] bool armed() const { return count >= simd::fewest_windows; }

  /// The effective number of independent windows behind the variance (its degrees of freedom).
  [[nodiscard]] float freedom() const {
    const float ratio = variance > 2 * stride ? stride / variance : 0.5F;
    return 1 + simd::worth_per_stride * ratio * count;
  }
};

}  // namespace pairstream::multiscale
