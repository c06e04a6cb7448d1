#include "simd/window_scales.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/window_scales.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lane_table-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace {

namespace of_scale = scale_field;
namespace of_reference = reference_field;

/// A block with a few values missing ends on time, so that its series stays aligned with the rest.
constexpr float least_weight = 0.7F;
/// The smallest clipping distance, in typical steps, so that a nearly constant series still learns.
constexpr float least_reach = 4;
constexpr float most_filled = 1U << 20U;

template <class F, class V>
HWY_INLINE typename F::Mask is_far(F reference, V lowest, V highest, std::size_t k,
                                   const Screen& screen) {
  const float power =
      std::max(screen.power - screen.power_per_scale * static_cast<float>(k), screen.least_power);
  const V count = reference[of_reference::count];
  const V mean = reference[of_reference::mean];
  const V variance = reference[of_reference::variance];
  const V up = hn::Max(highest - mean, F::all(0));
  const V down = hn::Max(mean - lowest, F::all(0));
  const auto far =
      hn::And(hn::Ge(count, F::all(fewest_windows)),
              hn::Or(up * up > F::all(power) * variance,
                     down * down > F::all(std::min(power, screen.most_power_down)) * variance));
  if (screen.ceiling == 0) return far;
  return hn::Or(far, hn::And(hn::Ge(count, F::all(fewest_for_ceiling)),
                             highest > F::all(screen.ceiling) * mean));
}

template <class F>
HWY_INLINE typename F::Mask is_settled(F reference, float freedom) {
  const auto count = reference[of_reference::count];
  return hn::And(hn::Ge(count, F::all(fewest_windows)),
                 F::all(worth_per_stride) * reference[of_reference::stride] * count >
                     F::all(freedom - 1) * reference[of_reference::variance]);
}

template <class V>
HWY_INLINE V clamp_about(V value, V centre, V reach) {
  return hn::Min(hn::Max(value, centre - reach), centre + reach);
}

/// `change` is the window less the one before.
template <class F, class V>
HWY_INLINE void learn(F reference, typename F::Mask where, V window, V change, float peak_kept,
                      const Learning& learning) {
  const V before = reference[of_reference::count];
  const V count = hn::Min(before + F::all(1), F::all(learning.most_windows));
  const V gain =
      hn::IfThenElseZero(where, F::all(learning.recency) / (count + F::all(learning.recency - 1)));
  const V gap = window - reference[of_reference::mean];
  const V mean = reference[of_reference::mean] + gain * gap;
  const V deviation = hn::IfThenElseZero(before > F::all(0), gap);
  const V variance = reference[of_reference::variance];
  const V stride = reference[of_reference::stride];
  reference.set(of_reference::count, where, count);
  reference.set(of_reference::mean, mean);
  reference.set(of_reference::variance, variance + gain * (deviation * (window - mean) - variance));
  reference.set(of_reference::stride, stride + gain * (change * change - stride));
  reference.set(of_reference::peak, where,
                hn::Max(reference[of_reference::peak] * F::all(peak_kept), hn::Abs(deviation)));
}

struct EndBlocks {
  LaneTable& table;
  std::size_t due;
  std::size_t scales;
  Learning learning;
  Screen screen;
  std::vector<std::size_t>& suspects;

  template <class F>
  HWY_INLINE typename F::Mask end_block(F scale, std::size_t k) const {
    using V = typename F::Vector;
    const V weight = scale[of_scale::weight];
    const auto ends = weight > F::all(least_weight);
    if (hn::AllFalse(typename F::Tag(), ends)) return ends;
    const V block = scale[of_scale::sum] / hn::Max(weight, F::all(least_weight));
    scale.set(of_scale::sum, ends, F::all(0));
    scale.set(of_scale::weight, ends, F::all(0));
    const V filled = scale[of_scale::filled] + F::all(1);
    scale.set(of_scale::filled, ends,
              hn::IfThenElse(filled > F::all(most_filled), F::all(most_filled / 2 + 1), filled));

    const F blocks = scale.from(of_scale::blocks);
    const V newer = (block + blocks[0]) + (blocks[1] + blocks[2]);
    const V middle = blocks[3] + blocks[4];
    const V older = (middle + (blocks[5] + blocks[6])) * F::all(0.25F);
    const V change = (blocks[3] - blocks[7]) * F::all(0.25F);
    for (std::size_t b = kept_blocks - 1; b > 0; --b) blocks.set(b, ends, blocks[b - 1]);
    blocks.set(0, ends, block);

    const F learned = scale.from(of_scale::learned);
    const F trusted = scale.from(of_scale::trusted);
    const V centre = trusted[of_reference::mean];
    const auto settled = is_settled(trusted, learning.settled_freedom);
    V reach = F::all(hwy::HighestValue<float>() / 4);
    if (k == 0) {
      const V sigma = hn::Sqrt(hn::Abs(trusted[of_reference::variance]));
      reach = hn::IfThenElse(settled, hn::Max(F::all(learning.clip) * sigma, F::all(least_reach)),
                             reach);
    }
    const auto learns = hn::And(ends, filled > F::all(kept_blocks));
    const V side = older - centre;
    const V travel = learned[of_reference::count] *
                     (learned[of_reference::stride] - trusted[of_reference::stride]);
    const V usual_travel = (scale[of_scale::uncrossed] + F::all(8)) * trusted[of_reference::stride];
    const V farthest = hn::Max(hn::Abs(side), hn::Abs(newer * F::all(0.25F) - centre));
    const auto one_way = travel < usual_travel + F::all(learning.restless) * farthest * farthest;
    const auto uncrossed = hn::And(hn::And(settled, one_way), side * (side - change) > F::all(0));
    const auto trusts = hn::AndNot(uncrossed, learns);
    for (std::size_t f = 0; f < of_reference::size; ++f) trusted.set(f, trusts, learned[f]);
    scale.set(of_scale::uncrossed, learns,
              hn::IfThenElseZero(uncrossed, scale[of_scale::uncrossed] + F::all(1)));
    const V window = clamp_about(older, centre, reach);
    learn(learned, learns, window, window - clamp_about(older - change, centre, reach),
          1 - learning.peak_fading * static_cast<float>(1U << k), learning);

    auto far = hn::FirstN(typename F::Tag(), 0);
    if (k == 0) far = is_far(trusted, newer * F::all(0.25F), newer * F::all(0.25F), 0, screen);
    if (k + 1 < scales) {
      const F next = scale.from(of_scale::size);
      const V share = hn::IfThenElseZero(ends, weight * F::all(0.5F));
      next.set(of_scale::sum, next[of_scale::sum] + share * clamp_about(block, centre, reach));
      next.set(of_scale::weight, next[of_scale::weight] + share);
      const F longer = next.from(of_scale::trusted);
      const V six = (newer + middle) * F::all(1.F / 6);
      const V eight = newer * F::all(0.125F) + older * F::all(0.5F);
      far = hn::Or(far, is_far(longer, hn::Min(six, eight), hn::Max(six, eight), k + 1, screen));
    }
    return hn::And(ends, far);
  }

  template <std::size_t Tile>
  HWY_INLINE void run(std::size_t lane) const {
    const Fields<Tile> finest{&table(lane, 0)};
    const typename Fields<Tile>::Tag tag;
    auto far = end_block(finest, 0);
    for (std::size_t k = 1; k < due; ++k)
      far = hn::Or(far, end_block(finest.from(k * of_scale::size), k));
    list_lanes(tag, far, lane, suspects);
  }
};

}  // namespace

void end_blocks(LaneTable& table, std::size_t due, std::size_t scales, const Learning& learning,
                const Screen& screen, std::vector<std::size_t>& suspects) {
  run_on_lanes(table, EndBlocks{table, due, scales, learning, screen, suspects});
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(end_blocks);

void end_blocks(LaneTable& table, std::size_t due, std::size_t scales, const Learning& learning,
                const Screen& screen, std::vector<std::size_t>& suspects) {
  HWY_DYNAMIC_DISPATCH(end_blocks)(table, due, scales, learning, screen, suspects);
}

}  // namespace pairstream::simd
#endif
