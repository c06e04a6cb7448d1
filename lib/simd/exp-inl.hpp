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

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// exp(-rate x) for floats x >= 0, floored at 2^-43. Knowing the range halves the work of
/// Highway's Exp, which would be most of a score.
template <class Tag>
HWY_INLINE hn::Vec<Tag> decay(Tag tag, hn::Vec<Tag> x, float rate) {
  // Minimax for (2^f - 1) / f on [-1/2, 1/2], highest power first; 2^f is then within 1e-7.
  constexpr std::array polynomial{0.00132647269F, 0.00967151266F, 0.0555073374F, 0.240222421F,
                                  0.693146978F};
  const hn::RebindToSigned<Tag> integers;
  const auto power =
      hn::Max(hn::Mul(x, hn::Set(tag, -rate * std::numbers::log2e_v<float>)), hn::Set(tag, -43));
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the lowest bits.
  const auto shifter = hn::Set(tag, 0x1.8p23F);
  const auto shifted = hn::Add(power, shifter);
  const auto fraction = hn::Sub(power, hn::Sub(shifted, shifter));
  auto value = hn::Set(tag, polynomial[0]);
  HWY_UNROLL(4)
  for (std::size_t i = 1; i < polynomial.size(); ++i) {
    value = hn::MulAdd(value, fraction, hn::Set(tag, polynomial[i]));
  }
  value = hn::MulAdd(value, fraction, hn::Set(tag, 1));
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(integers, shifted));
  return hn::BitCast(tag, hn::Add(hn::BitCast(integers, value), exponent));
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
