#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace pairstream::simd {

inline constexpr std::size_t signature_words = 4;

/// Another signature, and how far the number of matching bits is from half.
struct Match {
  std::uint32_t other = 0;
  std::uint32_t strength = 0;
};

/// For each signature of `signature_words` words, the other that agrees or disagrees with it most.
void best_matches(std::span<const std::uint64_t> signatures, std::span<Match> matches);

}  // namespace pairstream::simd
