#pragma once

#include <span>

#include "simd/matrix.hpp"

namespace pairstream::simd {

/// How far from zero a squashed reading can get, in units of its sensor's scale.
inline constexpr float squash_limit = 4;

/// Per column, how a reading x becomes a coordinate z.
struct Units {
  const double* centre;
  const double* inverse_scale;
  std::span<const double>
      gaps{};  ///< In layers: every column's start, then end, then removed share.
  const float* stretch = nullptr;  ///< Null stands for all ones.
  bool squash = false;
};

/// z = (x - centre) inverse_scale, in double precision until the result is small enough for a
/// float, and kept far from overflow. NaN gives zero. Of each gap that lies between x and the
/// centre, its share is left out. With `squash`, z becomes z / sqrt(1 + (z / squash_limit)^2).
/// Last, it is multiplied by `stretch`.
void standardise(std::span<const double> x, const Units& units, float* z);
void standardise(std::span<const double> x, const Units& units, double* z);
/// The same for each of `rows`, `stride` apart, and each padded with zeros.
void standardise_padded(std::span<const std::span<const double>> rows, const Units& units, float* z,
                        std::size_t stride);

/// exp(-gamma |z - c|^2), or exp(-gamma |z - c|) with `root`, for each column c of `centres`.
struct Radial {
  Block centres;
  float gamma;
  bool root;
};

/// Values are floored near 1e-13, which keeps later products clear of subnormals.
void radial_row(const float* z, const Radial& kernel, float* out);
/// The same values, bit for bit, for each row of `z`.
void radial_rows(const Block& z, const Radial& kernel, float* out, std::size_t out_stride);

}  // namespace pairstream::simd
