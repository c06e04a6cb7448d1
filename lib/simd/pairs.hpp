#pragma once

#include <cstddef>
#include <span>

namespace pairstream::simd {

/// A run of partners is padded to a multiple of this with entries of zero weight.
inline constexpr std::size_t partner_lanes = 8;

/// One side of a pair.
struct Member {
  double score;
  double outcome;
  double exact;  ///< 1, or 0 for an outcome that is only an upper bound.
  double weight;
};

/// Parallel arrays with the other side of `count` pairs, and where their derivatives add up.
struct Partners {
  std::size_t count;
  const double* score;
  const double* outcome;
  const double* exact;
  const double* weight;
  double* slope;
  double* curvature;
};

/// Per pair: what goes into the loss, and what comes out.
struct PairTerms {
  double* u;
  double* t;
  double* slope;
  double* curvature;
};

/// Weighted sums over one row's pairs. A pair whose order is unknown counts in none.
struct PairSums {
  double slope = 0;
  double curvature = 0;
  double ordered = 0;    ///< Pairs with different outcomes.
  double agreement = 0;  ///< Those that the scores order rightly, less those they order wrongly.
};

/// Writes u and t: the row's outcome and score less each partner's.
void pair_gaps(const Member& row, const Partners& partners, const PairTerms& terms);

/// Adds each pair's weighted derivatives to its partner, and returns their sums for the row.
[[nodiscard]] PairSums sum_pairs(const Member& row, const Partners& partners,
                                 const PairTerms& terms);

/// How many of the padded `values` are below `x`.
[[nodiscard]] std::size_t count_below(std::span<const float> values, float x);

}  // namespace pairstream::simd
