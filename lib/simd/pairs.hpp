#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/matrix.hpp"

namespace pairstream::simd {

/// A run of partners is padded to a multiple of this with entries of zero weight.
inline constexpr std::size_t partner_lanes = lanes;

/// Rows as parallel arrays, with the sums of their pairs' derivatives. All start with zero weight.
struct PairRows {
  explicit PairRows(std::size_t size)
      : score(size),
        exact(size),
        weight(size),
        slope(size),
        curvature(size),
        outcome(size),
        key_high(size),
        key_low(size) {}

  void set_outcome(std::size_t i, double value) {
    const auto bits = std::bit_cast<std::int64_t>(value);
    const std::int64_t key = bits < 0 ? INT64_MIN - bits : bits;
    outcome[i] = value;
    key_high[i] = static_cast<std::int32_t>(key >> 32);
    key_low[i] = static_cast<std::int32_t>(key ^ INT32_MIN);
  }

  Floats score;
  Floats exact;  ///< 1, or 0 for an outcome that is only an upper bound.
  Floats weight;
  Floats slope;
  Floats curvature;
  Aligned<double> outcome;
  /// The outcome as two integers, which compare as it does, the high one first. They are as exact
  /// as a double, and a vector holds as many of each as it does floats.
  Aligned<std::int32_t> key_high;
  Aligned<std::int32_t> key_low;
};

/// The pairs of one row with each of the `count` rows from `first` on.
struct PairRun {
  std::size_t row;
  std::size_t first;
  std::size_t count;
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
  double ordered = 0;    ///< Pairs with different outcomes.
  double agreement = 0;  ///< Those that the scores order rightly, less those they order wrongly.
};

/// Writes u and t: the row's outcome and score less each partner's.
void pair_gaps(const PairRows& rows, const PairRun& run, const PairTerms& terms);

/// Adds each pair's weighted derivatives to both its members, and returns their sums for the row.
PairSums sum_pairs(PairRows& rows, const PairRun& run, const PairTerms& terms);

/// `pair_gaps`, the logistic loss and `sum_pairs` in one pass, in single precision.
PairSums sum_logistic_pairs(PairRows& rows, const PairRun& run);

/// How many of the padded `values` are below `x`.
[[nodiscard]] std::size_t count_below(std::span<const float> values, float x);

}  // namespace pairstream::simd
