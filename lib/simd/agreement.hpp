#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace pairstream::simd {

inline constexpr std::size_t signature_words = 4;

/// Another signature, and how far the number of matching bits is from half.
struct Match {
  std::uint32_t other = 0;
  std::uint32_t strength = 0;
};

/// How far the number of bits in which two signatures differ is from half of them.
[[nodiscard, gnu::always_inline]] inline std::uint32_t match_strength(
    std::span<const std::uint64_t> signatures, std::size_t a, std::size_t b) {
  int differ = 0;
#pragma GCC unroll 4
  for (std::size_t w = 0; w < signature_words; ++w) {
    differ += __builtin_popcountll(signatures[a * signature_words + w] ^
                                   signatures[b * signature_words + w]);
  }
  return std::abs(differ - static_cast<int>(32 * signature_words));
}

/// For each signature of `signature_words` words, the other that agrees or disagrees with it most.
void best_matches(std::span<const std::uint64_t> signatures, std::span<Match> matches);

}  // namespace pairstream::simd
