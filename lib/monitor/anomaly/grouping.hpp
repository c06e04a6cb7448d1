#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "state/archive.hpp"

namespace pairstream::anomaly {

/// The most sensors that are regressed on each other. It bounds the cost per column.
inline constexpr std::size_t most_in_group = 64;

/// Which group each sensor is in. Groups are numbered from zero, and none is empty.
using Membership = std::vector<std::uint32_t>;

/// Groups of adjacent columns.
[[nodiscard]] Membership in_column_order(std::size_t dimension);

/// Finds groups of correlated columns, in a stream that is too wide for one group.
///
/// A column's signature has a bit for each of 256 rows: whether it was above its mean. Each column
/// is linked to the one whose signature matches best. This is repeated each time the stream has
/// grown fourfold.
class Grouping {
 public:
  explicit Grouping(std::size_t dimension);

  /// Takes a row of distances from the means. Returns better groups than `present`, if it has just
  /// found some.
  std::optional<Membership> observe(std::span<const float> centred, const Membership& present);
  void persist(state::Archive& archive);

 private:
  [[nodiscard]] std::optional<Membership> regroup(const Membership& present) const;

  std::vector<std::uint64_t> signatures_;
  std::uint64_t rows_ = 0;
  std::uint64_t stride_ = 1;
};

}  // namespace pairstream::anomaly
