#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "state/archive.hpp"

namespace pairstream {

/// The running mean embedding as it stood at geometrically spaced lengths, and what follows from
/// those: the distance curve, its slope and the effective sample size.
class ConvergenceRecord {
 public:
  static constexpr std::size_t features = 64;
  static constexpr std::size_t checks_per_doubling = 4;
  static constexpr std::uint64_t first_length = 64;

  /// The length of the record at which `add` is due.
  [[nodiscard]] std::uint64_t next_length() const { return next_length_; }
  void add(std::span<const double> mean);

  [[nodiscard]] std::span<const double> distances() const { return distances_; }
  /// The length of the record at which distances()[index] was measured.
  [[nodiscard]] static std::uint64_t length_of_distance(std::size_t index);
  [[nodiscard]] std::optional<double> slope() const;
  /// Whether the slope is fitted to the full number of doublings.
  [[nodiscard]] bool mature() const;
  /// The effective sample size per row, from 0 to 1.
  [[nodiscard]] std::optional<double> efficiency() const;

  void persist(state::Archive& archive);

 private:
  /// From n/4 to n.
  static constexpr std::size_t kept_means = 2 * checks_per_doubling + 1;

  [[nodiscard]] static std::uint64_t length_at(std::size_t check);
  [[nodiscard]] std::span<const double> mean_at(std::size_t check) const;

  std::size_t checks_ = 0;
  std::uint64_t next_length_ = first_length;
  std::vector<double> means_;  ///< A ring, which grows to its size so that short keys stay small.
  std::vector<double> distances_;
};

}  // namespace pairstream
