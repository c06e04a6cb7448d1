#pragma once

#include <cstddef>
#include <span>

namespace pairstream::simd {

struct PairTally {
  std::ptrdiff_t pairs = 0;
  std::ptrdiff_t lead = 0;  ///< Pairs that the scores order rightly, less those they order wrongly.
};

/// Pairs one row with each of the others whose outcome is below `over` or above `under`. Both are
/// the row's own outcome, or NaN to leave that side out.
[[nodiscard]] PairTally tally_pairs(double score, double over, double under,
                                    std::span<const double> scores, const double* outcomes);

}  // namespace pairstream::simd
