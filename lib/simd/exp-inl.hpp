// Included once per instruction set, so its guard toggles as Highway's own do.
#if defined(PAIRSTREAM_SIMD_EXP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PAIRSTREAM_SIMD_EXP_INL
#undef PAIRSTREAM_SIMD_EXP_INL
#else
#define PAIRSTREAM_SIMD_EXP_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <numbers>

#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// x = exp(-rate x) for Count vectors of floats x >= 0, floored at 2^-43. Knowing the range halves
/// the work of Highway's Exp, which would be most of a score. Each step is taken for all the
/// vectors before the next, since one alone would wait on its own results.
template <std::size_t Count, class Tag>
HWY_INLINE void decay(Tag tag, hn::Vec<Tag>* x, float rate) {
  // 2^f on [-1/2, 1/2] to within 1e-7, highest power first. It is exact at zero.
  constexpr std::array polynomial{0.00132647269F, 0.00967151266F, 0.0555073374F,
                                  0.240222421F,   0.693146978F,   1.F};
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the lowest bits.
  const auto shifter = hn::Set(tag, 0x1.8p23F);
  const auto slope = hn::Set(tag, -rate * std::numbers::log2e_v<float>);
  Registers<Tag, Count> shifted;
  Registers<Tag, Count> value;
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < Count; ++v) {
    const auto power = hn::Max(hn::Mul(x[v], slope), hn::Set(tag, -43));
    shifted[v] = hn::Add(power, shifter);
    x[v] = hn::Sub(power, hn::Sub(shifted[v], shifter));
    value[v] = hn::Set(tag, polynomial[0]);
  }
  HWY_UNROLL(20)
  for (std::size_t s = Count; s < Count * polynomial.size(); ++s) {
    value[s % Count] =
        hn::MulAdd(value[s % Count], x[s % Count], hn::Set(tag, polynomial[s / Count]));
  }
  const hn::RebindToSigned<Tag> integers;
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < Count; ++v) {
    const auto exponent = hn::ShiftLeft<23>(hn::BitCast(integers, shifted[v]));
    x[v] = hn::BitCast(tag, hn::Add(hn::BitCast(integers, value[v]), exponent));
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
