#include "simd/wide_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/wide_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void add_widened(std::span<double> sums, double factor, const float* part) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= sums.size(); i += hn::Lanes(wide)) {
    const auto values = hn::PromoteTo(wide, hn::LoadU(narrow, part + i));
    hn::StoreU(hn::MulAdd(values, hn::Set(wide, factor), hn::LoadU(wide, &sums[i])), wide,
               &sums[i]);
  }
  for (; i < sums.size(); ++i) sums[i] += factor * part[i];
}

void narrow_difference(std::span<const double> a, double multiple, const double* b, double factor,
                       float* out) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= a.size(); i += hn::Lanes(wide)) {
    const auto difference =
        hn::NegMulAdd(hn::Set(wide, multiple), hn::LoadU(wide, b + i), hn::LoadU(wide, &a[i]));
    hn::StoreU(hn::DemoteTo(narrow, hn::Mul(difference, hn::Set(wide, factor))), narrow, out + i);
  }
  for (; i < a.size(); ++i) out[i] = static_cast<float>((a[i] - multiple * b[i]) * factor);
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_widened);
HWY_EXPORT(narrow_difference);

void add_widened(std::span<double> sums, double factor, const float* part) {
  HWY_DYNAMIC_DISPATCH(add_widened)(sums, factor, part);
}

void narrow_difference(std::span<const double> a, double multiple, const double* b, double factor,
                       float* out) {
  HWY_DYNAMIC_DISPATCH(narrow_difference)(a, multiple, b, factor, out);
}

}  // namespace pairstream::simd
#endif
