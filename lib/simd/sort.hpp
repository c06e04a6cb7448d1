#pragma once

#include <cstddef>
#include <span>

namespace pairstream::simd {

inline constexpr std::size_t sorted_together = 8;

/// Sorts each column of a row-major table that has `sorted_together` columns and no NaN.
/// Cost: O(n log^2 n) with no branch on the data, which for a few hundred rows is less than one
/// column takes in std::sort.
void sort_columns(std::span<double> table);

}  // namespace pairstream::simd
