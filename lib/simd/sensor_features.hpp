#pragma once

#include <cstddef>

#include "simd/lane_table.hpp"

// Turns sensors' readings into three features with light tails, a block of rows at a time.
namespace pairstream::simd {

inline constexpr std::size_t block_rows = 4;
/// The spread is slow to follow the readings, so its blocks are this many of the others'.
inline constexpr std::size_t blocks_per_spread_block = 4;

/// The fields of a block of readings. NaN stands for none.
namespace block_field {
enum : std::size_t {
  readings = 0,
  steps = block_rows,  ///< Each reading less the one before.
  size = 2 * block_rows
};
}

/// What is remembered of each sensor between blocks.
namespace feature_field {
enum : std::size_t {
  last,
  before_last,
  readings,     ///< So far, up to the memory of the means below.
  moves,        ///< Likewise: steps that were not zero.
  recent_mean,  ///< Over about 16 readings. A reading's distance from it is its swing.
  move_power,   ///< The mean square of the steps that are not zero.
  step_power,   ///< Of all steps.
  swing_power,
  steps,     ///< So far, up to the longer memory of the next.
  wildness,  ///< The share of steps that were past the cap.
  streak,    ///< How many steps in a row have gone up, or minus how many down.
  above,     ///< A bit for each row since this was cleared: whether the swing was positive.
  below,
  size
};
}

struct FeatureCaps {
  float sigmas = 0;  ///< Steps and swings are clipped to this many typical ones.
  float streak = 0;  ///< After this many steps in one direction, a much lower cap applies.
};

/// Adds a block to the sums that the finest scale of each feature is gathering. The level is the
/// reading, less any lone spike; the roughness is its squared step; the spread its squared swing.
void add_features(LaneTable& block, LaneTable& memory, FeatureCaps caps, LaneTable& levels,
                  LaneTable& roughnesses, LaneTable& spreads);

}  // namespace pairstream::simd
