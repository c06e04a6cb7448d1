#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream {

/// Units for the readings that are learned from the first rows and then frozen. A scale that
/// followed the stream would hide the divergence that the convergence check looks for.
class FrozenScale {
 public:
  static constexpr std::uint64_t warm_up_rows = 512;

  explicit FrozenScale(std::size_t dimension);

  [[nodiscard]] bool frozen() const { return rows_ >= warm_up_rows; }
  /// Requires: !frozen().
  void warm_up(Row row);
  /// Puts the row in standard units. Requires: frozen().
  void standardise(std::span<double> row);

  void persist(state::Archive& archive);

 private:
  void freeze();

  std::uint64_t rows_ = 0;
  std::vector<double> sample_;         ///< Some of the warm-up rows, one after another.
  std::vector<double> centre_;         ///< NaN until the column has reported.
  std::vector<double> inverse_scale_;  ///< Zero until it has moved.
  bool all_live_ = false;
};

}  // namespace pairstream
