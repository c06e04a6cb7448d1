#include "monitor/anomaly/score_ranks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace pairstream::anomaly {
namespace {

constexpr float bins_per_doubling = 8;
constexpr float bins_below_one = 60;
constexpr std::uint32_t most_counted = 1U << 30U;

/// A piecewise linear log2(1 + size), read from the float's own bits.
float doublings(float size) {
  return static_cast<float>(std::bit_cast<std::int32_t>(1 + size) -
                            std::bit_cast<std::int32_t>(1.F)) *
         0x1p-23F;
}

/// Adds one to each of the 16 counts from index `first` on. It has no branch, so it vectorises.
void count_from(std::uint32_t* counts, std::uint32_t first) {
  for (std::uint32_t i = 0; i < 16; ++i) counts[i] += i >= first;
}

}  // namespace

double ScoreRanks::update(float score, std::size_t dimension) {
  // The scores of a wider stream lie closer together.
  const float gap = 2 * (score - 1) * std::sqrt(static_cast<float>(dimension));
  const float place =
      bins_below_one + std::copysign(bins_per_doubling * doublings(std::abs(gap)), gap);
  const float kept = place > 0 ? std::min(place, bins - 0.5F) : 0;
  const auto bin = static_cast<std::uint32_t>(kept);
  const std::uint32_t part = bin / bins_per_part;
  const std::uint32_t within = bin % bins_per_part;
  const double lower = within > 0 ? in_part_[bin - 1] : 0;
  const double below = before_part_[part] + lower + (in_part_[bin] - lower) * (kept - bin);
  const std::uint32_t total = before_part_.back();

  count_from(&in_part_[bin - within], within);
  count_from(before_part_.data(), part + 1);
  if (total >= most_counted) {
    for (std::uint32_t& count : in_part_) count /= 2;
    for (std::uint32_t& count : before_part_) count /= 2;
  }
  return std::clamp((below + 0.5) / (total + 1.0), 0.0, 1.0);
}

void ScoreRanks::persist(state::Archive& archive) {
  archive.field("in_part", std::span(in_part_));
  archive.field("before_part", std::span(before_part_));
}

}  // namespace pairstream::anomaly
