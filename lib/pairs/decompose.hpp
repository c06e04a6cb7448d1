#pragma once

#include "simd/dense.hpp"

// Factorisations of a symmetric, positive semidefinite matrix whose size is its padded width.
namespace pairstream::pairs {

using simd::Dense;
using simd::Doubles;

/// A matrix R with R (a + ridge I) R' = I.
[[nodiscard]] Dense inverse_root(const Dense& a, double ridge);

struct Spectrum {
  Dense vectors;   ///< One in each row.
  Doubles values;  ///< None is negative.
};
[[nodiscard]] Spectrum spectrum(const Dense& a);

}  // namespace pairstream::pairs
