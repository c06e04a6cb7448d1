#include "simd/logistic_rows.hpp"

#include "simd/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/logistic_rows.cpp"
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
HWY_INLINE double add_pairs(const OddsRows rows) {
  const Wide tag;
  auto squares = hn::Zero(tag);
  // Row i meets the rows with a higher outcome, which begin at `above`.
  for (std::size_t i = 0, above = 0; i < rows.count; ++i) {
    while (above < rows.count && rows.outcomes[above] <= rows.outcomes[i]) ++above;
    if (above == rows.count) break;
    const auto own_odds = hn::Set(tag, rows.odds[i]);
    const auto own_outcome = hn::Set(tag, rows.outcomes[i]);
    const auto own_weight = hn::Set(tag, rows.weights[i] * rows.odds[i]);
    const auto own_move = hn::Set(tag, rows.moves[i]);
    auto sum = hn::Zero(tag);
    auto curvatures = hn::Zero(tag);
    for (std::size_t j = above - above % hn::Lanes(tag); j < rows.count; j += hn::Lanes(tag)) {
      const auto odds = hn::LoadU(tag, rows.odds + j);
      const auto weight = hn::IfThenElseZero(hn::Lt(own_outcome, hn::LoadU(tag, rows.outcomes + j)),
                                             hn::LoadU(tag, rows.weights + j));
      const auto inverse = hn::Div(hn::Set(tag, 1), hn::Add(own_odds, odds));
      const auto slope = hn::Mul(weight, hn::Mul(own_weight, inverse));
      const auto curvature = hn::Mul(slope, hn::Mul(odds, inverse));
      auto term = slope;
      if constexpr (Bends) {
        term = hn::Mul(curvature, hn::Sub(own_move, hn::LoadU(tag, rows.moves + j)));
      } else {
        squares = hn::MulAdd(slope, slope, squares);
        curvatures = hn::Add(curvatures, curvature);
        add_to(rows.curvatures + j, curvature);
      }
      sum = hn::Add(sum, term);
      add_to(rows.sums + j, hn::Neg(term));
    }
    rows.sums[i] += total(sum);
    if constexpr (!Bends) rows.curvatures[i] += total(curvatures);
  }
  return total(squares);
}

double add_logistic_slopes(const OddsRows& rows) { return add_pairs<false>(rows); }

void add_logistic_bends(const OddsRows& rows) { add_pairs<true>(rows); }

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_logistic_bends);
HWY_EXPORT(add_logistic_slopes);

double add_logistic_slopes(const OddsRows& rows) {
  return HWY_DYNAMIC_DISPATCH(add_logistic_slopes)(rows);
}

void add_logistic_bends(const OddsRows& rows) { HWY_DYNAMIC_DISPATCH(add_logistic_bends)(rows); }

}  // namespace pairstream::simd
#endif
