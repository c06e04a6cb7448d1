#include "simd/pair_tally.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pair_tally.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE void tally_lanes(Tag tag, double score, double over, double under, const double* scores,
                            const double* outcomes, PairTally& tally) {
  const auto lower = hn::Lt(hn::LoadU(tag, outcomes), hn::Set(tag, over));
  const auto higher = hn::Gt(hn::LoadU(tag, outcomes), hn::Set(tag, under));
  const auto scored_lower = hn::Lt(hn::LoadU(tag, scores), hn::Set(tag, score));
  const auto scored_higher = hn::Gt(hn::LoadU(tag, scores), hn::Set(tag, score));
  tally.pairs += hn::CountTrue(tag, hn::Or(lower, higher));
  tally.lead +=
      hn::CountTrue(tag, hn::Or(hn::And(lower, scored_lower), hn::And(higher, scored_higher)));
  tally.lead -=
      hn::CountTrue(tag, hn::Or(hn::And(lower, scored_higher), hn::And(higher, scored_lower)));
}

PairTally tally_pairs(double score, double over, double under, std::span<const double> scores,
                      const double* outcomes) {
  const hn::ScalableTag<double> tag;
  PairTally tally;
  std::size_t j = 0;
  for (; j + hn::Lanes(tag) <= scores.size(); j += hn::Lanes(tag)) {
    tally_lanes(tag, score, over, under, &scores[j], outcomes + j, tally);
  }
  for (; j < scores.size(); ++j) {
    tally_lanes(hn::CappedTag<double, 1>(), score, over, under, &scores[j], outcomes + j, tally);
  }
  return tally;
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(tally_pairs);

PairTally tally_pairs(double score, double over, double under, std::span<const double> scores,
                      const double* outcomes) {
  return HWY_DYNAMIC_DISPATCH(tally_pairs)(score, over, under, scores, outcomes);
}

}  // namespace pairstream::simd
#endif
