#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "simd/lane_table.hpp"

// The hot loop of multiscale::Windows, which says what these numbers mean.
namespace pairstream::simd {

/// A window is this many blocks, and each scale keeps two windows.
inline constexpr std::size_t window_blocks = 4;
inline constexpr std::size_t kept_blocks = 2 * window_blocks;
/// The fewest overlapping windows that give a usable variance: three window lengths.
inline constexpr float fewest_windows = 12;
/// The fewest windows that give a usable mean of a size.
inline constexpr float fewest_for_ceiling = 2;
/// Windows of white noise have stride / variance = 1/2, and each counts as 3/8 of an independent
/// one. A slower series has shorter strides, and its windows count for less in proportion.
inline constexpr float worth_per_stride = 0.75F;

namespace reference_field {
enum : std::size_t { count, mean, variance, stride, peak, size };
}

/// The fields of one scale. Those of the next scale follow.
namespace scale_field {
enum : std::size_t {  // NOLINT(readability-enum-initial-value)
  sum,                ///< Of the block that is being gathered: each value times its weight.
  weight,             ///< Likewise. A whole block weighs one.
  filled,  ///< Blocks so far. It falls back by an even number before a float would stall.
  uncrossed,
  blocks,  ///< Newest first.
  learned = blocks + kept_blocks,
  trusted = learned + reference_field::size,
  size = trusted + reference_field::size
};
}

/// How windows are learned.
struct Learning {
  /// Below this many effective windows, every window is trusted at once.
  float settled_freedom = 0;
  /// Once the finest scale has settled, blocks are clipped to this many deviations.
  float clip = 0;
  float peak_fading = 0;   ///< The share by which a peak decays for each of the finest blocks.
  float most_windows = 0;  ///< Beyond this count, older windows are forgotten exponentially.
  /// A step moves a series only once. A series whose squared strides since it was last trusted add
  /// up to this many times its squared deviation is oscillating instead, and is trusted too.
  float restless = 1e9F;
  /// At 1, all windows have equal weight. At 2, the nth window's weight is proportional to n.
  float recency = 1;
};

/// A cheap filter for windows. It must pass all that are beyond a limit, and should pass few more.
struct Screen {
  /// How many variances a window's squared deviation must reach at the finest scale, how many fewer
  /// at each next one, and how many at least.
  float power = 0;
  float power_per_scale = 0;
  float least_power = 0;
  float most_power_down = std::numeric_limits<float>::max();  ///< A size has a short lower tail.
  /// If not zero, a window that is this many times the mean also passes, even with few windows.
  float ceiling = 0;
};

/// Ends a block at each of the first `due` of `scales` scales, in the series that have gathered
/// most of one. Appends to `suspects` the series that have a window far from its trusted mean.
void end_blocks(LaneTable& table, std::size_t due, std::size_t scales, const Learning& learning,
                const Screen& screen, std::vector<std::size_t>& suspects);

}  // namespace pairstream::simd
