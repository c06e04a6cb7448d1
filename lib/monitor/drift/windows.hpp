#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "monitor/drift/scale.hpp"

namespace pairstream::drift {

/// To a float whose square is finite.
[[nodiscard]] inline float narrow(double value) {
  return static_cast<float>(std::min(std::max(value, -1e18), 1e18));
}

/// How a block is learned.
struct Pace {
  float fading = 0;       ///< The share of a peak that one of the finest blocks forgets.
  float surprise = 0;     ///< See Strictness.
  bool on_trust = false;  ///< At once, with no wait for the series to cross its mean.
};

/// The block means of one sensor's or pair's features, at `Scales` window lengths at once: two
/// blocks of a scale make one of the next. Channel says what they mean.
template <std::size_t Features, std::size_t Scales>
struct Windows {
  /// A feature's bearings, in its own units.
  struct Bounds {
    double origin = 0;  ///< Scales hold floats, relative to their regime's first value.
    double home_origin = 0;
    double lowest = std::numeric_limits<double>::max();  ///< Of the regimes that have ended.
    double highest = std::numeric_limits<double>::lowest();
  };

  std::array<Bounds, Features> bounds{};
  /// Blocks since the regime began or was taken up again. A vector's alignment would leave padding
  /// after a single word, and these bytes are saved.
  std::uint64_t blocks = 0;
  std::uint64_t unused = 0;
  std::array<Scale<Features>, Scales> scales{};

  /// Calls `far(feature, scale)` for each new window that may have passed its limit.
  /// Cost: two scales on average.
  void add(const std::array<double, Features>& values, Pace pace, auto far) {
    // With fewer degrees of freedom, Student's limit is over twice a Gaussian's.
    const float settled_freedom = 0.7F * pace.surprise;
    const bool first = blocks++ == 0 && scales[0].learned.count[0] == 0;
    Lanes<float, Features> block{};
    for (std::size_t f = 0; f < Features; ++f) {
      if (first) bounds[f].origin = values[f];
      block[f] = narrow(values[f] - bounds[f].origin);
    }
    for (std::size_t k = 0; k < Scales; ++k, pace.fading *= 2) {
      Scale<Features>& scale = scales[k];
      const std::uint64_t filled = blocks >> k;
      const auto dropped = scale.push(block);
      if (filled > scale.blocks.size()) {
        scale.learn(dropped, 1 - pace.fading, pace.on_trust, settled_freedom);
      }
      const auto is_far = scale.trusted.is_far(scale.deviation());
      if (any(is_far)) [[unlikely]] {
        for (std::size_t f = 0; f < Features; ++f) {
          if (is_far[f] != 0) far(f, k);
        }
      }
      if (filled % 2 != 0) break;
      block = (scale.blocks[0] + scale.blocks[1]) / 2;
    }
  }

  /// Starts a new regime with no past. If `keep_as_home`, the one that ends is the first baseline.
  void restart(bool keep_as_home) {
    end_regime();
    for (Bounds& each : bounds) each.home_origin = keep_as_home ? each.origin : each.home_origin;
    for (auto& scale : scales) scale = {.home = keep_as_home ? scale.trusted : scale.home};
  }

  /// Takes up the first baseline again.
  void go_home() {
    end_regime();
    for (Bounds& each : bounds) each.origin = each.home_origin;
    for (auto& scale : scales) scale = {.learned = scale.home, .trusted = scale.home};
  }

  /// After a break in the series, so that no window spans it.
  void interrupt() { blocks = 0; }

 private:
  void end_regime() {
    for (std::size_t f = 0; f < Features && blocks > 0; ++f) {
      auto& [origin, home_origin, lowest, highest] = bounds[f];
      const Reference regime = scales[0].learned[f];
      const double now = origin + scales[0].blocks[0][f];
      lowest = std::min({lowest, now, origin + regime.mean - regime.peak});
      highest = std::max({highest, now, origin + regime.mean + regime.peak});
    }
    blocks = 0;
  }
};

}  // namespace pairstream::drift
