#include "simd/pairs.hpp"

#include "simd/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, partner_lanes>;

template <class D>
HWY_INLINE hn::Vec<D> sign(D tag, hn::Vec<D> x) {
  return hn::IfThenZeroElse(hn::Eq(x, hn::Zero(tag)), hn::CopySignToAbs(hn::Set(tag, 1), x));
}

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

template <class D>
HWY_INLINE void logistic_at(D tag, std::size_t j, const PairTerms& out, const double* u,
                            const double* t) {
  const auto order = sign(tag, hn::LoadU(tag, u + j));
  // Beyond a margin of 50 the derivatives are constant to double precision.
  const auto margin = hn::Min(hn::Mul(order, hn::LoadU(tag, t + j)), hn::Set(tag, 50));
  const auto odds = hn::Exp(tag, hn::Max(margin, hn::Set(tag, -50)));
  const auto pull = hn::Div(order, hn::Add(hn::Set(tag, 1), odds));
  hn::StoreU(hn::Neg(pull), tag, out.slope + j);
  hn::StoreU(hn::Mul(hn::Mul(pull, pull), odds), tag, out.curvature + j);
}

void logistic_derivatives(std::size_t count, const double* u, const double* t, double* slope,
                          double* curvature) {
  const Tag tag;
  const PairTerms out{nullptr, nullptr, slope, curvature};
  std::size_t j = 0;
  for (; j + hn::Lanes(tag) <= count; j += hn::Lanes(tag)) logistic_at(tag, j, out, u, t);
  for (; j < count; ++j) logistic_at(hn::CappedTag<double, 1>(), j, out, u, t);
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
HWY_EXPORT(logistic_derivatives);
HWY_EXPORT(pair_gaps);
HWY_EXPORT(sum_pairs);

void pair_gaps(const Member& row, const Partners& partners, const PairTerms& terms) {
  HWY_DYNAMIC_DISPATCH(pair_gaps)(row, partners, terms);
}

PairSums sum_pairs(const Member& row, const Partners& partners, const PairTerms& terms) {
  return HWY_DYNAMIC_DISPATCH(sum_pairs)(row, partners, terms);
}

void logistic_derivatives(std::span<const double> u, std::span<const double> t,
                          std::span<double> slope, std::span<double> curvature) {
  HWY_DYNAMIC_DISPATCH(logistic_derivatives)(u.size(), u.data(), t.data(), slope.data(),
                                             curvature.data());
}

std::size_t count_below(std::span<const float> values, float x) {
  return HWY_DYNAMIC_DISPATCH(count_below)(values, x);
}

}  // namespace pairstream::simd
#endif
