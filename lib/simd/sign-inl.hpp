// Included once per instruction set, so its guard toggles as Highway's own do.
#if defined(PAIRSTREAM_SIMD_SIGN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PAIRSTREAM_SIMD_SIGN_INL
#undef PAIRSTREAM_SIMD_SIGN_INL
#else
#define PAIRSTREAM_SIMD_SIGN_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE hn::Vec<D> sign(D tag, hn::Vec<D> x) {
  return hn::IfThenZeroElse(hn::Eq(x, hn::Zero(tag)), hn::CopySignToAbs(hn::Set(tag, 1), x));
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
