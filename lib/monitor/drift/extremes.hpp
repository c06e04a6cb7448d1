#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "monitor/multiscale/series.hpp"

namespace pairstream::drift {

struct Range {
  /// The lowest and the highest.
  std::array<float, 2> ends{std::numeric_limits<float>::max(),
                            std::numeric_limits<float>::lowest()};

  void add(float value) { *this = with({{value, value}}); }
  [[nodiscard]] Range with(Range other) const {
    return {{std::min(ends[0], other.ends[0]), std::max(ends[1], other.ends[1])}};
  }
  [[nodiscard]] float width() const { return ends[0] < ends[1] ? ends[1] - ends[0] : 0; }
  /// Negative inside it.
  [[nodiscard]] float distance_to(float value) const {
    return std::max(value - ends[1], ends[0] - value);
  }
};

/// The range of a sensor's level over its last 1,000 to 2,000 readings. A jump wider than this is a
/// change, whatever the windows have learned. Older readings are forgotten, so that old extremes
/// cannot hide a jump.
struct Extremes {
  static constexpr std::uint64_t period = 1024;  ///< Readings.
  /// The window after a jump. A few readings before it are left out, for the jump itself.
  static constexpr multiscale::Stretch after{0, 7};
  /// The scales whose blocks this reads.
  static constexpr std::size_t scales = 3;

  Range present;     ///< Of the period that is under way.
  Range last;        ///< Of the one before.
  Range later_half;  ///< Since the count of readings was last a power of two.
  Range known_good;  ///< Of rows that are known to be good, which are never forgotten.

  /// Learns a window older than those that `has_jumped` tests, so a jump cannot hide itself.
  void learn(const multiscale::Series& level, bool is_known_good) {
    if (!level.has({2, 6})) return;
    const float window = level.mean(2, 4, 6);
    present.add(window);
    later_half.add(window);
    if (is_known_good) known_good.add(window);
  }
  void end_period() { last = std::exchange(present, {}); }

  [[nodiscard]] Range range() const { return present.with(last).with(known_good); }

  [[nodiscard]] static float level_before(const multiscale::Series& level) {
    return level.mean(1, 5, multiscale::kept_blocks);
  }

  /// Whether the level has jumped by more than `limit`, and is not falling back as after a shock.
  [[nodiscard]] static bool has_jumped(const multiscale::Series& level, float limit,
                                       bool has_shocks) {
    const float before = level_before(level);
    const float jump = level.mean(after) - before;
    if (!(std::abs(jump) > limit) || !level.has({1, multiscale::kept_blocks})) return false;
    constexpr float steadiness = 7;
    const float scatter = std::max(level.scatter(0, 0, after.blocks), level.scatter(1, 5, 8));
    if (std::abs(jump) > steadiness * std::sqrt(scatter)) return true;
    // Also accept a jump that is still under way: each part of the window lies farther out than the
    // one before. Several shocks in a row look the same, so skip this for a sensor that has shocks.
    if (has_shocks) return false;
    const auto out = [&](std::size_t first, std::size_t end) {
      return (level.mean(0, first, end) - before) * std::copysign(1.F, jump);
    };
    return out(0, 2) > out(2, 4) && out(2, 4) > out(4, 6) && out(4, 6) > out(6, 8) &&
           out(6, 8) > limit && std::abs(jump) > 2 * limit;
  }
};

}  // namespace pairstream::drift
