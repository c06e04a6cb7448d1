#include "simd/infinite.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/infinite.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

bool any_infinite(std::span<const double> values) {
  const hn::ScalableTag<double> tag;
  std::size_t j = 0;
  for (; j + hn::Lanes(tag) <= values.size(); j += hn::Lanes(tag)) {
    const auto sizes = hn::Abs(hn::LoadU(tag, &values[j]));
    if (!hn::AllFalse(tag, hn::Eq(sizes, hn::Set(tag, HUGE_VAL)))) return true;
  }
  for (; j < values.size(); ++j) {
    if (std::isinf(values[j])) return true;
  }
  return false;
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(any_infinite);

bool any_infinite(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(any_infinite)(values);
}

}  // namespace pairstream::simd
#endif
