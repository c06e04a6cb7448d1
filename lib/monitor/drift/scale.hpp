#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "monitor/drift/reference.hpp"

namespace pairstream::drift {

inline constexpr std::size_t window_blocks = 4;

/// One window length of one series. It keeps two windows: the newer is under test, and the older is
/// learned.
///
/// What is learned becomes trusted only when the series crosses its trusted mean. So wander that
/// comes back widens the limits, while a one-way departure, however slow, never does.
struct Scale {
  std::array<float, 2 * window_blocks> blocks{};  ///< Newest first.
  Reference learned{};
  Reference trusted{};
  std::uint32_t uncrossed = 0;  ///< Windows learned since `trusted` was.
  Reference home{};             ///< The first baseline, while the series is away from it.

  [[nodiscard]] float newer() const {
    return ((blocks[0] + blocks[1]) + (blocks[2] + blocks[3])) / 4;
  }
  [[nodiscard]] float older() const {
    return ((blocks[4] + blocks[5]) + (blocks[6] + blocks[7])) / 4;
  }
  [[nodiscard]] float deviation() const { return newer() - trusted.mean; }

  /// Returns the block that makes way.
  float push(float block) {
    const auto old = blocks;
    blocks = {block, old[0], old[1], old[2], old[3], old[4], old[5], old[6]};
    return old.back();
  }

  /// Learns the older window, which has just lost the block `dropped`.
  void learn(float dropped, float peak_kept, bool on_trust, float settled_freedom) {
    const float change = (blocks[window_blocks] - dropped) / window_blocks;
    const float side = older() - trusted.mean;

    const bool crossed = side * (side - change) <= 0;
    const bool trust = on_trust || !trusted.settled(settled_freedom) || crossed;
    // Crossings are as random as the series, so this selects and does not branch.
    trusted = *std::array{&trusted, &learned}[trust];
    uncrossed = (uncrossed + 1) * static_cast<std::uint32_t>(!trust);
    learned.learn(older(), change, peak_kept);
  }

  /// Whether every block of the newer window has a part in its deviation, as a burst's would not.
  [[nodiscard]] bool deviates_throughout() const {
    constexpr float least_part = 0.25F;
    return std::all_of(blocks.begin(), blocks.begin() + window_blocks, [&](float block) {
      return (block - trusted.mean) / deviation() > least_part;
    });
  }

  /// Whether the series has long been on one side of its mean, and the older window had already
  /// come much of the way to `deviation`.
  [[nodiscard]] bool has_crept_towards(float deviation) const {
    constexpr float part_of_the_way = 0.35F;
    return uncrossed >= 2 * window_blocks && (older() - trusted.mean) / deviation > part_of_the_way;
  }
};

}  // namespace pairstream::drift
