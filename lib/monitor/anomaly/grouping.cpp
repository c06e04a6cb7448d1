#include "monitor/anomaly/grouping.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "simd/agreement.hpp"

namespace pairstream::anomaly {
namespace {

using simd::signature_words;
constexpr std::size_t signature_bits = 64 * signature_words;
/// In bits. This is six standard deviations of a chance match, or a correlation of 0.56.
constexpr std::uint32_t strong_match = 48;
/// Regrouping restarts the regressions, so it must improve a match by more than chance would.
constexpr std::uint32_t worthwhile_gain = 24;

/// Joins the strongest matches first, and fills the groups with whole clusters.
Membership clustered(std::span<const simd::Match> matches) {
  std::vector<std::size_t> order(matches.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::size_t> cluster_of = order;
  std::vector<std::vector<std::size_t>> clusters;
  clusters.reserve(order.size());
  for (const std::size_t j : order) clusters.push_back({j});
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t j) { return matches[j].strength; });
  for (const std::size_t j : order) {
    const auto [kept, joined] = std::minmax({cluster_of[j], cluster_of[matches[j].other]});
    if (matches[j].strength < strong_match || kept == joined ||
        clusters[kept].size() + clusters[joined].size() > most_in_group) {
      continue;
    }
    for (const std::size_t member : std::exchange(clusters[joined], {})) {
      cluster_of[member] = kept;
      clusters[kept].push_back(member);
    }
  }
  Membership groups(matches.size());
  std::uint32_t group = 0;
  std::size_t filled = 0;
  for (const auto& cluster : clusters) {
    if (filled + cluster.size() > most_in_group) {
      ++group;
      filled = 0;
    }
    filled += cluster.size();
    for (const std::size_t member : cluster) groups[member] = group;
  }
  return groups;
}

}  // namespace

Membership in_column_order(std::size_t dimension) {
  Membership groups(dimension);
  for (std::size_t j = 0; j < dimension; ++j) groups[j] = j / most_in_group;
  return groups;
}

Grouping::Grouping(std::size_t dimension)
    : signatures_(dimension > most_in_group ? dimension * signature_words : 0) {}

std::optional<Membership> Grouping::observe(std::span<const float> centred,
                                            const Membership& present) {
  if (signatures_.empty() || ++rows_ % stride_ != 0) return std::nullopt;
  const std::size_t bit = rows_ / stride_ - 1;
  for (std::size_t j = 0; j < present.size(); ++j) {
    // A column that equals its mean gets pseudo-random bits, so that it matches no other column.
    const std::uint64_t mixed = (j * signature_bits + bit + 1) * 0x9E3779B97F4A7C15U;
    const bool above = centred[j] == 0 ? std::popcount(mixed ^ mixed >> 29U) % 2 : centred[j] > 0;
    signatures_[j * signature_words + bit / 64] |= std::uint64_t{above} << bit % 64;
  }
  if (bit + 1 < signature_bits) return std::nullopt;
  auto better = regroup(present);
  std::ranges::fill(signatures_, 0);
  rows_ = 0;
  stride_ *= 4;
  return better;
}

std::optional<Membership> Grouping::regroup(const Membership& present) const {
  std::vector<simd::Match> matches(present.size());
  simd::best_matches(signatures_, matches);
  Membership proposed = clustered(matches);
  for (std::size_t j = 0; j < present.size(); ++j) {
    const auto [other, strength] = matches[j];
    if (strength < strong_match || present[j] == present[other] || proposed[j] != proposed[other]) {
      continue;
    }
    std::uint32_t at_home = 0;
    for (std::size_t k = 0; k < present.size(); ++k) {
      if (k != j && present[k] == present[j]) {
        at_home = std::max(at_home, simd::match_strength(signatures_, j, k));
      }
    }
    if (strength >= at_home + worthwhile_gain) return proposed;
  }
  return std::nullopt;
}

void Grouping::persist(state::Archive& archive) {
  archive.field("signatures", std::span(signatures_));
  archive.field("rows", rows_);
  archive.field("stride", stride_);
  archive.require(
      stride_ > 0 && stride_ < std::uint64_t{1} << 54U && rows_ / stride_ < signature_bits,
      "a signature must have room for its rows");
}

}  // namespace pairstream::anomaly
