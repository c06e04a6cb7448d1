#include "simd/fourier.hpp"

#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/fourier.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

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

/// Handles whole vectors of frequencies from `first` on, and returns where it stopped.
template <class Tag>
std::size_t add_waves(Tag tag, std::size_t first, const double* frequencies,
                      std::span<const double> z, std::span<double> sums) {
  const std::size_t count = sums.size() / 2;
  std::size_t k = first;
  for (; k + hn::Lanes(tag) <= count; k += hn::Lanes(tag)) {
    auto turns = hn::Zero(tag);
    for (std::size_t j = 0; j < z.size(); ++j) {
      turns = hn::MulAdd(hn::Set(tag, z[j]), hn::LoadU(tag, frequencies + j * count + k), turns);
    }
    // Less its whole turns, half the angle is small enough for the series.
    const auto half = hn::Mul(hn::Sub(turns, hn::Round(turns)), hn::Set(tag, std::numbers::pi));
    const auto square = hn::Mul(half, half);
    const auto sin_half = hn::Mul(half, taylor<1>(tag, square));
    const auto twice_sin_half = hn::Add(sin_half, sin_half);
    const auto cosine = hn::NegMulAdd(twice_sin_half, sin_half, hn::Set(tag, 1.0));
    const auto sine = hn::Mul(twice_sin_half, taylor<0>(tag, square));
    hn::StoreU(hn::Add(hn::LoadU(tag, &sums[k]), cosine), tag, &sums[k]);
    hn::StoreU(hn::Add(hn::LoadU(tag, &sums[count + k]), sine), tag, &sums[count + k]);
  }
  return k;
}

void add_all_waves(const double* frequencies, std::span<const double> z, std::span<double> sums) {
  const std::size_t done = add_waves(hn::ScalableTag<double>(), 0, frequencies, z, sums);
  add_waves(hn::CappedTag<double, 1>(), done, frequencies, z, sums);
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_all_waves);

void add_fourier_features(std::span<const double> frequencies, std::span<const double> z,
                          std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(add_all_waves)(frequencies.data(), z, sums);
}

}  // namespace pairstream::simd
#endif
