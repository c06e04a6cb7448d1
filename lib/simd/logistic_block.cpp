#include "simd/logistic_block.hpp"

#include "simd/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/logistic_block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<double, lanes / 2>;

HWY_INLINE void add_to(double* sums, hn::Vec<Wide> terms) {
  hn::StoreU(hn::Add(hn::LoadU(Wide(), sums), terms), Wide(), sums);
}

HWY_INLINE double total(hn::Vec<Wide> terms) { return hn::GetLane(hn::SumOfLanes(Wide(), terms)); }

/// Does the work of `add_logistic_bends` if `Bends`, and else that of `add_logistic_slopes`.
template <bool Bends>
HWY_INLINE double add_block(const OddsRows left, const OddsRows right, double factor) {
  const Wide tag;
  auto squares = hn::Zero(tag);
  for (std::size_t i = 0; i < left.count; ++i) {
    const auto own_odds = hn::Set(tag, left.odds[i]);
    const auto own_outcome = hn::Set(tag, left.outcomes[i]);
    const auto own_weight = hn::Set(tag, factor * left.weights[i]);
    const auto own_move = hn::Set(tag, Bends ? left.moves[i] : 0);
    auto sum = hn::Zero(tag);
    auto curvatures = hn::Zero(tag);
    for (std::size_t j = 0; j < right.count; j += hn::Lanes(tag)) {
      const auto odds = hn::LoadU(tag, right.odds + j);
      const auto outcome = hn::LoadU(tag, right.outcomes + j);
      const auto weight = hn::IfThenZeroElse(
          hn::Eq(own_outcome, outcome), hn::Mul(own_weight, hn::LoadU(tag, right.weights + j)));
      const auto inverse = hn::Div(hn::Set(tag, 1), hn::Add(own_odds, odds));
      const auto higher = hn::Mul(own_odds, inverse);
      const auto lower = hn::Mul(odds, inverse);
      const auto curvature = hn::Mul(weight, hn::Mul(higher, lower));
      hn::Vec<Wide> term;
      if constexpr (Bends) {
        term = hn::Mul(curvature, hn::Sub(own_move, hn::LoadU(tag, right.moves + j)));
      } else {
        term =
            hn::Mul(weight, hn::IfThenElse(hn::Gt(own_outcome, outcome), hn::Neg(lower), higher));
        squares = hn::MulAdd(term, term, squares);
        curvatures = hn::Add(curvatures, curvature);
        add_to(right.curvatures + j, curvature);
      }
      sum = hn::Add(sum, term);
      add_to(right.sums + j, hn::Neg(term));
    }
    left.sums[i] += total(sum);
    if constexpr (!Bends) left.curvatures[i] += total(curvatures);
  }
  return total(squares);
}

double add_logistic_slopes(const OddsRows& left, const OddsRows& right, double factor) {
  return add_block<false>(left, right, factor);
}

void add_logistic_bends(const OddsRows& left, const OddsRows& right, double factor) {
  add_block<true>(left, right, factor);
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_logistic_bends);
HWY_EXPORT(add_logistic_slopes);

double add_logistic_slopes(const OddsRows& left, const OddsRows& right, double factor) {
  return HWY_DYNAMIC_DISPATCH(add_logistic_slopes)(left, right, factor);
}

void add_logistic_bends(const OddsRows& left, const OddsRows& right, double factor) {
  HWY_DYNAMIC_DISPATCH(add_logistic_bends)(left, right, factor);
}

}  // namespace pairstream::simd
#endif
