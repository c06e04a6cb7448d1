#include "simd/agreement.hpp"

#include <cstdlib>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/agreement.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {

// Compiled for each target so that it uses the processor's popcount instruction.
void best_matches(std::span<const std::uint64_t> signatures, std::span<Match> matches) {
  for (std::uint32_t i = 0; i < matches.size(); ++i) {
    Match best{i, 0};
    for (std::uint32_t j = 0; j < i; ++j) {
      int differ = 0;
#pragma GCC unroll 4
      for (std::size_t w = 0; w < signature_words; ++w) {
        differ += __builtin_popcountll(signatures[i * signature_words + w] ^
                                       signatures[j * signature_words + w]);
      }
      const std::uint32_t strength = std::abs(differ - static_cast<int>(32 * signature_words));
      if (strength > best.strength) best = {j, strength};
      if (strength > matches[j].strength) matches[j] = {i, strength};
    }
    matches[i] = best;
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(best_matches);

void best_matches(std::span<const std::uint64_t> signatures, std::span<Match> matches) {
  HWY_DYNAMIC_DISPATCH(best_matches)(signatures, matches);
}

}  // namespace pairstream::simd
#endif
