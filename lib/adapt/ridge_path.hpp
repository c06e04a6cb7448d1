#pragma once

#include <span>
#include <vector>

#include "simd/matrix.hpp"

namespace pairstream {

/// For each of `ridges`, a matrix with (gram + ridge I)^-1 b for each row b of `targets`.
/// It reads the upper triangle of `gram`.
///
/// A large `gram` is factored only once. Its solutions are then approximate: their predictions are
/// good to about 0.5% if the largest ridge is at most 125 times the smallest.
[[nodiscard]] std::vector<simd::Matrix> ridge_path(const simd::Matrix& gram,
                                                   const simd::Matrix& targets,
                                                   std::span<const double> ridges);

}  // namespace pairstream
