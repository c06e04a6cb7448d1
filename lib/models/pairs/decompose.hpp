#pragma once

#include "simd/dense.hpp"

// Factorisations of a symmetric, positive semidefinite matrix whose size is its padded width.
// They read its upper triangle.
namespace pairstream::pairs {

using simd::Dense;
using simd::Doubles;

/// A matrix R with R (a + ridge I) R' = I, to single precision.
[[nodiscard]] Dense inverse_root(const Dense& a, double ridge);

/// Overwrites each row x with (a + ridge I)^-1 x, in double precision.
void solve_rows(const Dense& a, double ridge, Dense& rows);

struct Spectrum {
  Dense vectors;   ///< One in each row.
  Doubles values;  ///< None is negative.
};
/// To single precision, though the vectors are orthonormal to about 1e-12.
[[nodiscard]] Spectrum spectrum(const Dense& a);

}  // namespace pairstream::pairs
