#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/drift/channel.hpp"
#include "monitor/drift/departure.hpp"
#include "monitor/drift/finding.hpp"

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

/// Watches how often two sensors swing the same way. That measures their correlation whatever
/// their units and tails, and a whole block of it takes two bit counts.
class PairWatch {
 public:
  static constexpr std::size_t scales = 3;

  enum class Signal { none, changed, recovered };

  PairWatch() = default;
  PairWatch(std::size_t first, std::size_t second) { place(first, second); }

  /// After Signal::changed, the caller must `accept` the change.
  Signal update(const Sides& first, const Sides& second, const Context& context);
  /// Describes the change and starts a new regime.
  Finding accept(const Context& context);
  /// For when one of its sensors has changed or recovered, which explains any change in the pair.
  void follow_sensors(bool either_is_away);

  void place(std::size_t first, std::size_t second) {
    first_ = static_cast<std::uint16_t>(first);
    second_ = static_cast<std::uint16_t>(second);
  }
  [[nodiscard]] std::size_t first() const { return first_; }
  [[nodiscard]] std::size_t second() const { return second_; }
  [[nodiscard]] bool away() const { return departure_.away(); }

  /// Whether loaded bytes are safe to run.
  [[nodiscard]] bool valid(std::size_t dimension) const {
    return first_ < dimension && second_ < dimension && departure_.scale() < scales;
  }

 private:
  std::uint16_t first_ = 0;
  std::uint16_t second_ = 0;
  std::uint32_t on_leave_ = 0;  ///< A sensor is away, so the channel holds the baseline in store.
  Departure departure_;
  Channel<scales> channel_;
};

/// The pairs to watch, in order: all of them up to 65 columns, and beyond that each column with the
/// 32 on either side, so that time and memory stay linear.
[[nodiscard]] std::vector<PairWatch> pairs_to_watch(std::size_t dimension);

}  // namespace pairstream::drift
