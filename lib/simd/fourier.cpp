#include "simd/fourier.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/fourier.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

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
    // Whole turns go first, since Sin and Cos hold for small angles only.
    const auto angle =
        hn::Mul(hn::Sub(turns, hn::Round(turns)), hn::Set(tag, 2 * std::numbers::pi));
    double* cosines = &sums[k];
    double* sines = &sums[count + k];
    hn::StoreU(hn::Add(hn::LoadU(tag, cosines), hn::Cos(tag, angle)), tag, cosines);
    hn::StoreU(hn::Add(hn::LoadU(tag, sines), hn::Sin(tag, angle)), tag, sines);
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
