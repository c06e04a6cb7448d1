#pragma once

#include <span>

#include "simd/matrix.hpp"

namespace pairstream {

/// Subtracts the weighted mean row and multiplies each row by the root of its weight, so that the
/// Gram matrix of the result is the weighted scatter. Returns that mean.
simd::Floats centre_and_weigh(simd::Matrix& rows, std::span<const double> weights);

/// The weighted mean of some rows, and the weighted sum of their outer products about it.
struct Scatter {
  Scatter(const simd::Matrix& rows, std::span<const double> weights);

  simd::Floats mean;
  simd::Matrix gram;  ///< Its upper triangle.
};

/// The weighted sum of each row times its target's distance from their weighted mean.
[[nodiscard]] simd::Floats covariation(const simd::Matrix& rows, std::span<const float> targets,
                                       std::span<const double> weights);

/// The weights w for which `features` w is closest to `targets`, up to a constant: the
/// minimiser of the mean squared gap plus ridge |w|^2.
[[nodiscard]] simd::Floats project(const simd::Matrix& features, std::span<const float> targets,
                                   double ridge);

}  // namespace pairstream
