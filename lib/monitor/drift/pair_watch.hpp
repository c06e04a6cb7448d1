#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "monitor/drift/context.hpp"
#include "monitor/drift/tracker.hpp"

namespace pairstream::drift {

/// On which side of its recent mean a sensor lay in each row of a block, one bit a row.
struct Sides {
  static constexpr std::uint64_t block_rows = 64;

  std::uint64_t above = 0;
  std::uint64_t below = 0;

  void add(double swing) {
    above = (above << 1U) | static_cast<std::uint64_t>(swing > 0);
    below = (below << 1U) | static_cast<std::uint64_t>(swing < 0);
  }
};

/// Watches how far two sensors swing the same way. That measures their correlation whatever their
/// units and tails, and a whole block of it takes four bit counts.
class PairWatch {
 public:
  static constexpr std::size_t scales = 3;  ///< Windows of 256 to 1,024 rows.

  Signal update(const Sides& first, const Sides& second, const Context& context);
  /// Describes the change that `update` signalled, and starts a new regime.
  Finding accept(const Context& context);

  [[nodiscard]] bool away() const { return tracker_.away(); }
  /// Whether loaded bytes are safe to run.
  [[nodiscard]] bool valid() const { return tracker_.valid(); }

 private:
  using Rules = Tracker<1, scales>::Rules;
  [[nodiscard]] Rules rules(const Context& context) const;

  Tracker<1, scales> tracker_;
};

/// Two column positions, the lower first.
using ColumnPair = std::pair<std::uint16_t, std::uint16_t>;

/// The pairs to watch, in order: all of them up to 65 columns, and beyond that each column with the
/// 32 on either side, so that time and memory stay linear.
[[nodiscard]] std::vector<ColumnPair> pairs_to_watch(std::size_t dimension);

}  // namespace pairstream::drift
