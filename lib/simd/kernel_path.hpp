#pragma once

#include <span>

#include "simd/kernel_row.hpp"

namespace pairstream::simd {

/// For f(z) = weights . radial_row(z): what f gains as each coordinate in turn moves from `from` to
/// `to`, averaged over doing so in order and in reverse. Cost: two kernel values for each
/// coordinate and centre.
void radial_shares(const float* from, const float* to, const Radial& kernel, const float* weights,
                   std::span<double> shares);

}  // namespace pairstream::simd
