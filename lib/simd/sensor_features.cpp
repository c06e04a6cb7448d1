#include "simd/sensor_features.hpp"

#include "simd/window_scales.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/sensor_features.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lane_table-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace {

namespace held = feature_field;

constexpr float power_memory = 256;
constexpr float mean_memory = 16;
constexpr float tail_memory = 2048;
constexpr float guessed_moves = 24;
/// A swing smaller than this becomes zero, to avoid slow subnormal numbers.
constexpr float least_swing = 1e-6F;
constexpr float least_power = least_swing * least_swing;

template <class F, class V>
HWY_INLINE void gather(F scale, V sum, V count, float per_block) {
  scale.set(scale_field::sum, scale[scale_field::sum] + sum * F::all(1 / per_block));
  scale.set(scale_field::weight, scale[scale_field::weight] + count * F::all(1 / per_block));
}

/// Moves a running mean of `seen` values by the last `count` of them, whose sum is `sum`.
template <class F, class V>
HWY_INLINE void follow(F memory, std::size_t field, V sum, V count, V seen) {
  const V mean = memory[field];
  memory.set(field, hn::Max(mean + (sum - count * mean) / seen, F::all(least_power)));
}

struct AddFeatures {
  LaneTable& block;
  LaneTable& memories;
  FeatureCaps caps;
  LaneTable& levels;
  LaneTable& roughnesses;
  LaneTable& spreads;

  template <class F>
  HWY_INLINE void add_steps(F steps, F memory, F roughness) const {
    using V = typename F::Vector;
    const V zero = F::all(0);
    const V one = F::all(1);
    const V usual = memory[held::move_power];
    const V cap = usual * F::all(caps.sigmas * caps.sigmas);
    V streak = memory[held::streak];
    V sum = zero;
    V count = zero;
    V moved = zero;
    V wild = zero;
    for (std::size_t i = 0; i < block_rows; ++i) {
      const auto present = hn::Eq(steps[i], steps[i]);
      const V step = hn::IfThenElseZero(present, steps[i]);
      const V direction = hn::IfThenElseZero(hn::Ne(step, zero), hn::CopySignToAbs(one, step));
      streak = direction + hn::IfThenElseZero(streak * direction > zero, streak);
      // The recovery from a shock is many long steps in one direction, and is not noise.
      const auto travelling = hn::Abs(streak) > F::all(caps.streak);
      sum = sum + hn::Min(step * step, hn::IfThenElse(travelling, usual + usual, cap));
      count = count + hn::IfThenElseZero(present, one);
      moved = moved + hn::Abs(direction);
      wild = wild + hn::IfThenElseZero(step * step > cap, one);
    }
    const V moves = hn::Min(memory[held::moves] + moved, F::all(power_memory));
    memory.set(held::streak, streak);
    memory.set(held::moves, moves);
    follow(memory, held::move_power, sum, moved, hn::Max(moves, one));
    follow(memory, held::step_power, sum, count, hn::Max(memory[held::readings], one));
    // The first steps are not counted, because the cap is still a rough estimate.
    const V counted = hn::IfThenElseZero(moves > F::all(guessed_moves), count);
    const V steps_seen = hn::Min(memory[held::steps] + counted, F::all(tail_memory));
    memory.set(held::steps, steps_seen);
    follow(memory, held::wildness, hn::Min(wild, counted), counted, hn::Max(steps_seen, one));
    gather(roughness, sum, count, block_rows);
  }

  template <class F>
  HWY_INLINE void add_readings(F readings, F memory, F level, F spread) const {
    using V = typename F::Vector;
    const V zero = F::all(0);
    const V one = F::all(1);
    const V reach = F::all(caps.sigmas) * hn::Sqrt(hn::Abs(memory[held::move_power]));
    const V cap = hn::Max(memory[held::swing_power], memory[held::move_power]) *
                  F::all(caps.sigmas * caps.sigmas);
    const V gain = one / hn::Min(memory[held::readings] + F::all(block_rows), F::all(mean_memory));
    V last = memory[held::last];
    V before_last = memory[held::before_last];
    V mean = memory[held::recent_mean];
    V above = memory[held::above];
    V below = memory[held::below];
    V sum = zero;
    V swings = zero;
    V count = zero;
    for (std::size_t i = 0; i < block_rows; ++i) {
      const auto present = hn::Eq(readings[i], readings[i]);
      const V reading = hn::IfThenElse(present, readings[i], last);
      const V median =
          hn::Max(hn::Min(reading, last), hn::Min(hn::Max(reading, last), before_last));
      const V value = hn::Min(hn::Max(reading, median - reach), median + reach);
      before_last = hn::IfThenElse(present, last, before_last);
      last = reading;
      const V swing = hn::IfThenElseZero(
          hn::And(present, hn::Abs(value - mean) > F::all(least_swing)), value - mean);
      mean = mean + gain * swing;
      above = above + above + hn::IfThenElseZero(swing > zero, one);
      below = below + below + hn::IfThenElseZero(swing < zero, one);
      sum = sum + hn::IfThenElseZero(present, value);
      swings = swings + hn::Min(swing * swing, cap);
      count = count + hn::IfThenElseZero(present, one);
    }
    const V seen = hn::Min(memory[held::readings] + count, F::all(power_memory));
    memory.set(held::last, last);
    memory.set(held::before_last, before_last);
    memory.set(held::recent_mean, mean);
    memory.set(held::above, above);
    memory.set(held::below, below);
    memory.set(held::readings, seen);
    follow(memory, held::swing_power, swings, count, hn::Max(seen, one));
    gather(level, sum, count, block_rows);
    gather(spread, swings, count, block_rows * blocks_per_spread_block);
  }

  template <std::size_t Tile>
  HWY_INLINE void run(std::size_t lane) const {
    using F = Fields<Tile>;
    const F memory{&memories(lane, 0)};
    add_readings(F{&block(lane, block_field::readings)}, memory, F{&levels(lane, 0)},
                 F{&spreads(lane, 0)});
    add_steps(F{&block(lane, block_field::steps)}, memory, F{&roughnesses(lane, 0)});
  }
};

}  // namespace

void add_features(LaneTable& block, LaneTable& memory, FeatureCaps caps, LaneTable& levels,
                  LaneTable& roughnesses, LaneTable& spreads) {
  run_on_lanes(block, AddFeatures{block, memory, caps, levels, roughnesses, spreads});
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_features);

void add_features(LaneTable& block, LaneTable& memory, FeatureCaps caps, LaneTable& levels,
                  LaneTable& roughnesses, LaneTable& spreads) {
  HWY_DYNAMIC_DISPATCH(add_features)(block, memory, caps, levels, roughnesses, spreads);
}

}  // namespace pairstream::simd
#endif
