#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "state/archive.hpp"

namespace pairstream::anomaly {

/// Ranks each anomaly score among those before it, from a histogram whose bins are finest near 1,
/// where the scores of ordinary rows gather.
class ScoreRanks {
 public:
  /// Returns the share of earlier scores that were lower, and counts this one.
  double update(float score, std::size_t dimension);
  void persist(state::Archive& archive);

 private:
  static constexpr std::size_t bins = 160;
  static constexpr std::size_t bins_per_part = 16;

  /// Cumulative counts in two levels: up to each bin within its part, and before each part.
  std::array<std::uint32_t, bins> in_part_{};
  std::array<std::uint32_t, bins_per_part> before_part_{};
};

}  // namespace pairstream::anomaly
