#pragma once

#include <cstddef>

// The logistic loss on a difference of scores, summed over all pairs of some rows, in double
// precision. With odds e = exp(score), the model's chance that row i is the higher is
// e_i / (e_i + e_j), so a pair needs one division and no exponential.
namespace pairstream::simd {

/// Parallel arrays, in ascending order of outcome. After `count` rows they go on to a multiple of
/// `lanes` with zero weights. A pair weighs the product of its rows' weights.
struct OddsRows {
  std::size_t count;
  const double* odds;
  const double* outcomes;
  const double* weights;
  const double* moves;  ///< A change in each score. Only `add_logistic_bends` reads it.
  double* sums;
  double* curvatures;  ///< Only `add_logistic_slopes` writes it.
};

/// Adds the derivatives in each row's score to its `sums` and `curvatures`. Returns the sum of the
/// pairs' squared weighted slopes.
double add_logistic_slopes(const OddsRows& rows);

/// Adds to `sums` the product of the Hessian in the scores with `moves`.
void add_logistic_bends(const OddsRows& rows);

}  // namespace pairstream::simd
