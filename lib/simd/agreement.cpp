#include "simd/agreement.hpp"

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
      const std::uint32_t strength = match_strength(signatures, i, j);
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
