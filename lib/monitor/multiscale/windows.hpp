#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/multiscale/reference.hpp"
#include "simd/window_scales.hpp"

namespace pairstream::multiscale {

using simd::kept_blocks;
using simd::Learning;
using simd::Screen;
using simd::window_blocks;

struct Layout {
  std::size_t block_length = 0;  ///< The values in one of the finest blocks.
  std::size_t scales = 0;
};

/// The block means of many series at several scales: two blocks of a scale make one of the next.
/// Each scale keeps two windows. The newer is tested, and the older is learned.
///
/// Each scale has two references: `learned`, which takes every window, and `trusted`, which sets
/// the limits. The first is copied to the second only when the series crosses the trusted mean. So
/// wander that comes back widens the limits, but a one-way change, however slow, does not.
///
/// All series share one clock, but a block ends only once it has most of its values, so the windows
/// of a series with many missing values take longer to fill.
class Windows {
 public:
  Windows(std::size_t series, Layout layout)
      : series_(series), layout_(layout), table_(series, layout.scales * simd::scale_field::size) {}

  /// Gives a series its next block.
  void put(std::size_t series, float block) {
    table_(series, simd::scale_field::sum) += block;
    table_(series, simd::scale_field::weight) += 1;
  }
  /// Ends block number `tick`, counting from 1, and appends the series that are worth testing.
  /// Cost: two scales on average.
  void advance(std::uint64_t tick, const Learning& learning, const Screen& screen,
               std::vector<std::size_t>& suspects);

  /// After a break in a series, so that no window of the scales from `first` up to `end` spans it.
  void interrupt(std::size_t series, std::size_t first, std::size_t end);
  /// Copies a series' learned references to its trusted ones, without waiting for a crossing.
  void trust(std::size_t series);
  /// Forgets all that a series has learned, and its blocks but for those of `kept_scales` scales.
  void forget(std::size_t series, std::size_t kept_scales);
  /// Starts a series again, with these references for its first scales and none for the rest.
  void restart(std::size_t series, std::span<const Reference> references = {});

  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// Newest first.
  [[nodiscard]] float block(std::size_t series, std::size_t k, std::size_t b) const {
    return at(series, k, simd::scale_field::blocks + b);
  }
  [[nodiscard]] float filled(std::size_t series, std::size_t k) const {
    return at(series, k, simd::scale_field::filled);
  }
  /// For how many blocks the older window has stayed on one side of the trusted mean.
  [[nodiscard]] float uncrossed(std::size_t series, std::size_t k) const {
    return at(series, k, simd::scale_field::uncrossed);
  }
  [[nodiscard]] Reference trusted(std::size_t series, std::size_t k) const;

  [[nodiscard]] simd::LaneTable& table() { return table_; }
  [[nodiscard]] const simd::LaneTable& table() const { return table_; }

 private:
  [[nodiscard]] float at(std::size_t series, std::size_t k, std::size_t field) const {
    return table_(series, k * simd::scale_field::size + field);
  }
  void set_references(std::size_t series, std::size_t k, const Reference& reference);

  std::size_t series_;
  Layout layout_;
  simd::LaneTable table_;
};

}  // namespace pairstream::multiscale
