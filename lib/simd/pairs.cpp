#include "simd/pairs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pairs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/exp-inl.hpp"
#include "simd/sign-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<double, partner_lanes / 2>;

HWY_INLINE hn::Vec<Wide> load_widened(const float* values) {
  return hn::PromoteTo(Wide(), hn::LoadU(hn::Rebind<float, Wide>(), values));
}

HWY_INLINE void add_narrowed(hn::Vec<Wide> terms, float* sums) {
  const hn::Rebind<float, Wide> tag;
  hn::StoreU(hn::Add(hn::LoadU(tag, sums), hn::DemoteTo(tag, terms)), tag, sums);
}

/// Adds up the lanes of the four sums, and credits the row with its derivatives.
template <class Tag, class Vector = hn::Vec<Tag>>
HWY_INLINE PairSums finish_run(Tag tag, PairRows& rows, std::size_t row, Vector slopes,
                               Vector curvatures, Vector ordered, Vector agreement) {
  const auto slope = hn::GetLane(hn::SumOfLanes(tag, slopes));
  rows.slope[row] += static_cast<float>(slope);
  rows.curvature[row] += static_cast<float>(hn::GetLane(hn::SumOfLanes(tag, curvatures)));
  return {slope, hn::GetLane(hn::SumOfLanes(tag, ordered)),
          hn::GetLane(hn::SumOfLanes(tag, agreement))};
}

void pair_gaps(const PairRows& rows, const PairRun& run, const PairTerms& terms) {
  const Wide tag;
  const auto outcome = hn::Set(tag, rows.outcome[run.row]);
  const auto score = hn::Set(tag, rows.score[run.row]);
  for (std::size_t k = 0; k < run.count; k += hn::Lanes(tag)) {
    hn::StoreU(hn::Sub(outcome, hn::LoadU(tag, &rows.outcome[run.first + k])), tag, terms.u + k);
    hn::StoreU(hn::Sub(score, load_widened(&rows.score[run.first + k])), tag, terms.t + k);
  }
}

PairSums sum_pairs(PairRows& rows, const PairRun& run, const PairTerms& terms) {
  const Wide tag;
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1);
  const auto row_exact = hn::Set(tag, rows.exact[run.row]);
  const auto row_weight = hn::Set(tag, rows.weight[run.row]);
  auto slopes = zero;
  auto curvatures = zero;
  auto ordered = zero;
  auto agreement = zero;
  for (std::size_t k = 0; k < run.count; k += hn::Lanes(tag)) {
    const std::size_t j = run.first + k;
    const auto u = hn::LoadU(tag, terms.u + k);
    // The order is known only if no member that might be the higher one is a mere upper bound.
    const auto known = hn::Mul(hn::IfThenElse(hn::Lt(u, zero), one, row_exact),
                               hn::IfThenElse(hn::Gt(u, zero), one, load_widened(&rows.exact[j])));
    const auto weight = hn::Mul(known, hn::Mul(row_weight, load_widened(&rows.weight[j])));
    const auto slope = hn::Mul(weight, hn::LoadU(tag, terms.slope + k));
    const auto curvature = hn::Mul(weight, hn::Max(hn::LoadU(tag, terms.curvature + k), zero));
    add_narrowed(hn::Neg(slope), &rows.slope[j]);
    add_narrowed(curvature, &rows.curvature[j]);
    slopes = hn::Add(slopes, slope);
    curvatures = hn::Add(curvatures, curvature);
    const auto order = hn::Mul(weight, sign(tag, u));
    ordered = hn::Add(ordered, hn::Abs(order));
    agreement = hn::MulAdd(order, sign(tag, hn::LoadU(tag, terms.t + k)), agreement);
  }
  return finish_run(tag, rows, run.row, slopes, curvatures, ordered, agreement);
}

using Narrow = hn::CappedTag<float, partner_lanes>;

/// The weights of row i's pairs with the rows from j on: positive where its outcome is the higher,
/// negative where it is the lower, and zero where they tie or the higher is only an upper bound.
HWY_INLINE hn::Vec<Narrow> signed_weights(const PairRows& rows, std::size_t i, std::size_t j) {
  const Narrow tag;
  const hn::RebindToSigned<Narrow> keys;
  const auto high = hn::LoadU(keys, &rows.key_high[j]);
  const auto own_high = hn::Set(keys, rows.key_high[i]);
  const auto same_high = hn::Eq(own_high, high);
  const auto own = hn::IfThenElse(same_high, hn::Set(keys, rows.key_low[i]), own_high);
  const auto other = hn::IfThenElse(same_high, hn::LoadU(keys, &rows.key_low[j]), high);
  const auto wins =
      hn::IfThenElseZero(hn::RebindMask(tag, hn::Gt(own, other)), hn::Set(tag, rows.exact[i]));
  const auto losses =
      hn::IfThenElseZero(hn::RebindMask(tag, hn::Lt(own, other)), hn::LoadU(tag, &rows.exact[j]));
  return hn::Mul(hn::Sub(wins, losses),
                 hn::Mul(hn::Set(tag, rows.weight[i]), hn::LoadU(tag, &rows.weight[j])));
}

PairSums sum_logistic_pairs(PairRows& rows, const PairRun& run) {
  const Narrow tag;
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1);
  const auto score = hn::Set(tag, rows.score[run.row]);
  auto slopes = zero;
  auto curvatures = zero;
  auto ordered = zero;
  auto agreement = zero;
  for (std::size_t j = run.first; j < run.first + run.count; j += hn::Lanes(tag)) {
    const auto weight = signed_weights(rows, run.row, j);
    const auto t = hn::Sub(score, hn::LoadU(tag, &rows.score[j]));
    const auto agreeing = hn::Mul(weight, sign(tag, t));
    auto odds = hn::Abs(t);
    decay<1>(tag, &odds, 1);
    // The chance that the model gives to the order that it prefers.
    const auto likely = hn::Div(one, hn::Add(one, odds));
    const auto pull =
        hn::Mul(hn::Mul(weight, hn::IfThenElse(hn::Gt(agreeing, zero), odds, one)), likely);
    const auto curvature = hn::Mul(hn::Mul(hn::Mul(hn::Abs(weight), odds), likely), likely);
    hn::StoreU(hn::Add(hn::LoadU(tag, &rows.slope[j]), pull), tag, &rows.slope[j]);
    hn::StoreU(hn::Add(hn::LoadU(tag, &rows.curvature[j]), curvature), tag, &rows.curvature[j]);
    slopes = hn::Sub(slopes, pull);
    curvatures = hn::Add(curvatures, curvature);
    ordered = hn::Add(ordered, hn::Abs(weight));
    agreement = hn::Add(agreement, agreeing);
  }
  return finish_run(tag, rows, run.row, slopes, curvatures, ordered, agreement);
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
HWY_EXPORT(sum_logistic_pairs);
HWY_EXPORT(sum_pairs);

void pair_gaps(const PairRows& rows, const PairRun& run, const PairTerms& terms) {
  HWY_DYNAMIC_DISPATCH(pair_gaps)(rows, run, terms);
}

PairSums sum_pairs(PairRows& rows, const PairRun& run, const PairTerms& terms) {
  return HWY_DYNAMIC_DISPATCH(sum_pairs)(rows, run, terms);
}

PairSums sum_logistic_pairs(PairRows& rows, const PairRun& run) {
  return HWY_DYNAMIC_DISPATCH(sum_logistic_pairs)(rows, run);
}

std::size_t count_below(std::span<const float> values, float x) {
  return HWY_DYNAMIC_DISPATCH(count_below)(values, x);
}

}  // namespace pairstream::simd
#endif
