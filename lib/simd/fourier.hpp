#pragma once

#include <cstddef>
#include <span>

namespace pairstream::simd {

/// With m = sums.size() / 2 and t_k = sum_j z[j] frequencies[j m + k], adds cos(2 pi t_k) to
/// sums[k] and sin(2 pi t_k) to sums[m + k]. Any finite t_k will do.
/// `z` holds one row, or several end to end.
void add_fourier_features(std::span<const float> frequencies, std::span<const double> z,
                          std::span<double> sums);

}  // namespace pairstream::simd
