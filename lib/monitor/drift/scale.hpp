#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "monitor/drift/reference.hpp"

namespace pairstream::drift {

inline constexpr std::size_t window_blocks = 4;

/// One window length of several series. It keeps two windows of each: the newer is under test, and
/// the older is learned.
///
/// What is learned becomes trusted only when the series crosses its trusted mean. So wander that
/// comes back widens the limits, while a one-way departure, however slow, never does.
template <std::size_t Series>
struct Scale {
  using Floats = Lanes<float, Series>;
  using Mask = Lanes<std::int32_t, Series>;

  std::array<Floats, 2 * window_blocks> blocks{};  ///< Newest first.
  References<Series> learned{};
  References<Series> trusted{};
  Lanes<std::uint32_t, Series> uncrossed{};  ///< Windows learned since `trusted` was.
  References<Series> home{};  ///< The first baseline, while the series is away from it.

  [[nodiscard]] Floats newer() const {
    return ((blocks[0] + blocks[1]) + (blocks[2] + blocks[3])) / 4;
  }
  [[nodiscard]] Floats older() const {
    return ((blocks[4] + blocks[5]) + (blocks[6] + blocks[7])) / 4;
  }
  [[nodiscard]] Floats deviation() const { return newer() - trusted.mean; }

  /// Returns the block that makes way.
  Floats push(Floats block) {
    const auto old = blocks;
    blocks = {block, old[0], old[1], old[2], old[3], old[4], old[5], old[6]};
    return old.back();
  }

  /// Learns the older window, which has just lost the block `dropped`.
  void learn(Floats dropped, float peak_kept, bool on_trust, float settled_freedom) {
    const Floats change = (blocks[window_blocks] - dropped) / float{window_blocks};
    const Floats side = older() - trusted.mean;
    const Mask crossed = side * (side - change) <= 0;
    const Mask trust = crossed | ~trusted.settled(settled_freedom) | (on_trust ? -1 : 0);
    trusted.take(learned, trust);
    uncrossed = trust ? 0 : uncrossed + 1;
    learned.learn(older(), change, peak_kept);
  }

  /// Whether every block of the newer window has a part in its deviation, as a burst's would not.
  [[nodiscard]] bool deviates_throughout(std::size_t f) const {
    constexpr float least_part = 0.25F;
    return std::all_of(blocks.begin(), blocks.begin() + window_blocks, [&](Floats block) {
      return (block[f] - trusted.mean[f]) / deviation()[f] > least_part;
    });
  }

  /// Whether the series has long been on one side of its mean, and the older window had already
  /// come much of the way to `deviation`.
  [[nodiscard]] bool has_crept_towards(std::size_t f, float deviation) const {
    constexpr float part_of_the_way = 0.35F;
    return uncrossed[f] >= 2 * window_blocks &&
           (older()[f] - trusted.mean[f]) / deviation > part_of_the_way;
  }
};

}  // namespace pairstream::drift
