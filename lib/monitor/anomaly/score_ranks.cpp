#include "monitor/anomaly/score_ranks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace pairstream::anomaly {
namespace {

/// Places are in fixed point. Eight bins then cover a doubling, as a float's 23 low bits do.
constexpr int place_bits = 20;
constexpr std::int32_t place_of_one = 60 << place_bits;
constexpr std::uint32_t most_counted = 1U << 30U;

/// A piecewise linear 8 log2(1 + size), read from the float's own bits.
std::int32_t places_away(float size) {
  return std::bit_cast<std::int32_t>(1 + size) - std::bit_cast<std::int32_t>(1.F);
}

/// Adds one to the 16 counts from `first` on. It has no branch, and becomes a few vector steps.
/// Adds one to each of the 16 counts from index `first` on. It has no branch, so it vectorises.
void count_from(std::uint32_t* counts, std::uint32_t first) {
  static constexpr auto steps = [] {
    std::array<std::uint32_t, 32> zeros_then_ones{};
    std::fill(zeros_then_ones.begin() + 16, zeros_then_ones.end(), 1);
    return zeros_then_ones;
  }();
  for (std::uint32_t i = 0; i < 16; ++i) counts[i] += steps[16 - first + i];
}

}  // namespace

double ScoreRanks::update(float score, std::size_t dimension) {
  // The scores of a wider stream lie closer together.
  const float gap = (score - 1) * (2 * std::sqrt(static_cast<float>(dimension)));
  const std::int32_t sign = std::bit_cast<std::int32_t>(gap) >> 31 | 1;
  const std::uint32_t place = std::clamp<std::int32_t>(
      place_of_one + sign * places_away(std::abs(gap)), 0, (bins << place_bits) - 1);
  const std::uint32_t bin = place >> place_bits;
  const std::uint32_t part = bin / bins_per_part;
  const std::uint32_t within = bin % bins_per_part;
  const std::uint32_t lower = within > 0 ? in_part_[bin - 1] : 0;
  const std::int64_t below = (std::int64_t{before_part_[part] + lower} << place_bits) +
                             std::int64_t{in_part_[bin] - lower} * (place % (1U << place_bits));
  const std::uint32_t total = before_part_.back();
  const double rank = static_cast<double>(below + (1 << (place_bits - 1))) *
                      (1.0 / (1 << place_bits) / (total + 1.0));

  count_from(&in_part_[bin - within], within);
  count_from(before_part_.data(), part + 1);
  if (total >= most_counted) {
    for (std::uint32_t& count : in_part_) count /= 2;
    for (std::uint32_t& count : before_part_) count /= 2;
  }
  return std::min(rank, 1.0);
}

void ScoreRanks::persist(state::Archive& archive) {
  archive.field("in_part", std::span(in_part_));
  archive.field("before_part", std::span(before_part_));
}

}  // namespace pairstream::anomaly
