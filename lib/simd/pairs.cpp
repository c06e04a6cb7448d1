#include "simd/pairs.hpp"

#include "simd/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/sign-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, partner_lanes>;

void pair_gaps(const Member& row, const Partners& partners, const PairTerms& terms) {
  const Tag tag;
  const auto outcome = hn::Set(tag, row.outcome);
  const auto score = hn::Set(tag, row.score);
  for (std::size_t j = 0; j < partners.count; j += hn::Lanes(tag)) {
    hn::StoreU(hn::Sub(outcome, hn::LoadU(tag, partners.outcome + j)), tag, terms.u + j);
    hn::StoreU(hn::Sub(score, hn::LoadU(tag, partners.score + j)), tag, terms.t + j);
  }
}

PairSums sum_pairs(const Member& row, const Partners& partners, const PairTerms& terms) {
  const Tag tag;
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1);
  const auto row_exact = hn::Set(tag, row.exact);
  const auto row_weight = hn::Set(tag, row.weight);
  auto slopes = zero;
  auto curvatures = zero;
  auto ordered = zero;
  auto agreement = zero;
  for (std::size_t j = 0; j < partners.count; j += hn::Lanes(tag)) {
    const auto u = hn::LoadU(tag, terms.u + j);
    // The order is known only if no member that might be the higher one is a mere upper bound.
    const auto known =
        hn::Mul(hn::IfThenElse(hn::Lt(u, zero), one, row_exact),
                hn::IfThenElse(hn::Gt(u, zero), one, hn::LoadU(tag, partners.exact + j)));
    const auto weight = hn::Mul(known, hn::Mul(row_weight, hn::LoadU(tag, partners.weight + j)));
    const auto slope = hn::Mul(weight, hn::LoadU(tag, terms.slope + j));
    const auto curvature = hn::Mul(weight, hn::Max(hn::LoadU(tag, terms.curvature + j), zero));
    hn::StoreU(hn::Sub(hn::LoadU(tag, partners.slope + j), slope), tag, partners.slope + j);
    hn::StoreU(hn::Add(hn::LoadU(tag, partners.curvature + j), curvature), tag,
               partners.curvature + j);
    slopes = hn::Add(slopes, slope);
    curvatures = hn::Add(curvatures, curvature);
    const auto order = hn::Mul(weight, sign(tag, u));
    ordered = hn::Add(ordered, hn::Abs(order));
    agreement = hn::MulAdd(order, sign(tag, hn::LoadU(tag, terms.t + j)), agreement);
  }
  return {hn::GetLane(hn::SumOfLanes(tag, slopes)), hn::GetLane(hn::SumOfLanes(tag, curvatures)),
          hn::GetLane(hn::SumOfLanes(tag, ordered)), hn::GetLane(hn::SumOfLanes(tag, agreement))};
}

std::size_t count_below(std::span<const float> values, float x) {
  const hn::CappedTag<float, lanes> tag;
  std::size_t count = 0;
  for (std::size_t j = 0; j < values.size(); j += hn::Lanes(tag)) {
    count += hn::CountTrue(tag, hn::Lt(hn::LoadU(tag, &values[j]), hn::Set(tag, x)));
  }
  return count;
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(count_below);
HWY_EXPORT(pair_gaps);
HWY_EXPORT(sum_pairs);

void pair_gaps(const Member& row, const Partners& partners, const PairTerms& terms) {
  HWY_DYNAMIC_DISPATCH(pair_gaps)(row, partners, terms);
}

PairSums sum_pairs(const Member& row, const Partners& partners, const PairTerms& terms) {
  return HWY_DYNAMIC_DISPATCH(sum_pairs)(row, partners, terms);
}

std::size_t count_below(std::span<const float> values, float x) {
  return HWY_DYNAMIC_DISPATCH(count_below)(values, x);
}

}  // namespace pairstream::simd
#endif
