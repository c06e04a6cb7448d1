#include "simd/fourier.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/fourier.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The Taylor series of cos(x) if First is 0, or of sin(x) / x if it is 1, given x^2. On
/// |x| <= pi / 2 it is good to 1e-10 and much cheaper than Highway's general Sin and Cos.
template <int First, class Tag>
HWY_INLINE hn::Vec<Tag> taylor(Tag tag, hn::Vec<Tag> square) {
  static constexpr auto coefficients = [] {
    std::array<double, 8> terms{1};
    for (std::size_t i = 1; i < terms.size(); ++i) {
      terms[i] = -terms[i - 1] / static_cast<double>((2 * i + First) * (2 * i + First - 1));
    }
    return terms;
  }();
  auto sum = hn::Set(tag, coefficients.back());
#pragma GCC unroll 8
  for (std::size_t i = coefficients.size() - 1; i > 0; --i) {
    sum = hn::MulAdd(sum, square, hn::Set(tag, coefficients[i - 1]));
  }
  return sum;
}

template <class Tag>
HWY_INLINE void add_wave(Tag tag, hn::Vec<Tag> turns, double* cosines, double* sines) {
  // After removing whole turns, half the angle is small enough for the series.
  const auto half = hn::Mul(hn::Sub(turns, hn::Round(turns)), hn::Set(tag, std::numbers::pi));
  const auto square = hn::Mul(half, half);
  const auto sin_half = hn::Mul(half, taylor<1>(tag, square));
  const auto twice_sin_half = hn::Add(sin_half, sin_half);
  const auto cosine = hn::NegMulAdd(twice_sin_half, sin_half, hn::Set(tag, 1.0));
  const auto sine = hn::Mul(twice_sin_half, taylor<0>(tag, square));
  hn::StoreU(hn::Add(hn::LoadU(tag, cosines), cosine), tag, cosines);
  hn::StoreU(hn::Add(hn::LoadU(tag, sines), sine), tag, sines);
}

/// Takes Vectors vectors of frequencies from `k` on, for RowCount rows, so that their long chains
/// of arithmetic overlap.
template <std::size_t RowCount, std::size_t Vectors, class Tag>
HWY_INLINE void add_waves(Tag tag, std::size_t k, std::span<const float> frequencies,
                          const double* z, std::size_t dimension, std::span<double> sums) {
  const std::size_t count = sums.size() / 2;
  const std::size_t width = hn::Lanes(tag);
  Registers<Tag, RowCount * Vectors> turns;
  HWY_UNROLL(8)
  for (auto& sum : turns) sum = hn::Zero(tag);
  for (std::size_t j = 0; j < dimension; ++j) {
    HWY_UNROLL(8)
    for (std::size_t s = 0; s < RowCount * Vectors; ++s) {
      const float* column = &frequencies[j * count + k + s % Vectors * width];
      const auto frequency = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), column));
      turns[s] = hn::MulAdd(hn::Set(tag, z[s / Vectors * dimension + j]), frequency, turns[s]);
    }
  }
  HWY_UNROLL(8)
  for (std::size_t s = 0; s < RowCount * Vectors; ++s) {
    const std::size_t at = k + s % Vectors * width;
    add_wave(tag, turns[s], &sums[at], &sums[count + at]);
  }
}

/// Takes the frequencies from `k` on, Vectors vectors at a time, and returns where it stopped.
template <std::size_t Vectors, class Tag>
HWY_INLINE std::size_t add_frequencies(Tag tag, std::size_t k, std::span<const float> frequencies,
                                       std::span<const double> z, std::span<double> sums) {
  const std::size_t count = sums.size() / 2;
  const std::size_t dimension = frequencies.size() / std::max<std::size_t>(count, 1);
  for (; k + Vectors * hn::Lanes(tag) <= count; k += Vectors * hn::Lanes(tag)) {
    std::size_t at = 0;
    for (; at + 4 * dimension <= z.size(); at += 4 * dimension)
      add_waves<4, Vectors>(tag, k, frequencies, &z[at], dimension, sums);
    for (; at < z.size(); at += dimension)
      add_waves<1, Vectors>(tag, k, frequencies, &z[at], dimension, sums);
  }
  return k;
}

void add_fourier_features(std::span<const float> frequencies, std::span<const double> z,
                          std::span<double> sums) {
  const std::size_t done = add_frequencies<2>(hn::ScalableTag<double>(), 0, frequencies, z, sums);
  add_frequencies<1>(hn::CappedTag<double, 1>(), done, frequencies, z, sums);
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_fourier_features);

void add_fourier_features(std::span<const float> frequencies, std::span<const double> z,
                          std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(add_fourier_features)(frequencies, z, sums);
}

}  // namespace pairstream::simd
#endif
