#pragma once

#include <span>

// Between the floats of the vector path and sums kept in double. Lengths need no padding.
namespace pairstream::simd {

/// sums[i] += factor part[i]
void add_widened(std::span<double> sums, double factor, const float* part);

/// out[i] = (a[i] - multiple b[i]) factor, in double precision until the last step.
void narrow_difference(std::span<const double> a, double multiple, const double* b, double factor,
                       float* out);

}  // namespace pairstream::simd
