#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// Exact for any two numbers, where a signed difference could overflow.
[[nodiscard]] inline std::uint64_t number_gap(std::int64_t a, std::int64_t b) {
  const auto gap = static_cast<std::uint64_t>(b) - static_cast<std::uint64_t>(a);
  return a <= b ? gap : 0 - gap;
}

/// Joins neighbours across the narrowest gaps, until at most `most` are left. Of equal gaps the
/// first go first, since they are the oldest.
template <class Range>
void close_narrowest_gaps(std::vector<Range>& ranges, std::size_t most, auto width, auto joined) {
  if (ranges.size() <= most) return;
  std::vector<std::pair<double, std::size_t>> gaps(ranges.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = {width(ranges[i], ranges[i + 1]), i};
  auto order = gaps;
  const auto widest_closed = order.begin() + static_cast<std::ptrdiff_t>(ranges.size() - most - 1);
  std::ranges::nth_element(order, widest_closed);
  std::vector<Range> kept{ranges.front()};
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (gaps[i] <= *widest_closed) {
      kept.back() = joined(kept.back(), ranges[i + 1]);
    } else {
      kept.push_back(ranges[i + 1]);
    }
  }
  ranges = std::move(kept);
}

/// Whether a run accepted a row with a given sequence number.
enum class Taken { no, perhaps, yes };

/// The sequence numbers accepted in one run: a period in which a counter did not restart or wrap.
class CounterRun {
 public:
  [[nodiscard]] Taken taken(std::int64_t number) const;
  [[nodiscard]] std::int64_t lowest() const { return ranges_.front().low; }
  [[nodiscard]] std::int64_t highest() const { return ranges_.back().high; }
  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] std::size_t ranges() const { return ranges_.size(); }
  [[nodiscard]] std::size_t bytes() const { return sizeof(*this) + ranges() * sizeof(Range); }

  void add(std::int64_t number);
  /// Forgets the narrowest gaps, so that at most `most` ranges are left.
  void shrink(std::size_t most);
  /// Merges `other` into this run, keeping only the lowest and highest numbers of both.
  void absorb(const CounterRun& other);
  void persist(state::Archive& archive);

  std::uint32_t id = 0;           ///< Identifies the run in its rows' marks. Zero once merged.
  std::uint32_t turn = 0;         ///< Restarts and wraps before it.
  std::uint64_t first_place = 0;  ///< Rows that were taken before it began.
  bool timed = true;              ///< Each of its rows had a time.

 private:
  struct Range {
    std::int64_t low = 0;
    std::int64_t high = 0;
    std::uint8_t holed = 0;  ///< It has gaps, whose positions are not kept.
  };

  std::vector<Range> ranges_;  ///< Ascending and apart.
};

}  // namespace pairstream::pipeline
