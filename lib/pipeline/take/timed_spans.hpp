#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pipeline/take/counter_run.hpp"

namespace pairstream::pipeline {

/// The accepted rows that had times, as spans over which the number and the time rose together. A
/// number and a time identify one row, even if the counter restarts.
class TimedSpans {
 public:
  struct Span {
    std::int64_t low = 0;
    std::int64_t high = 0;
    double earliest = 0;
    double latest = 0;
    std::uint8_t holed = 0;  ///< It has gaps, whose positions are not kept.

    [[nodiscard]] bool holds(std::int64_t number, double clock) const {
      return low <= number && number <= high && earliest <= clock && clock <= latest;
    }
  };

  /// Null if the row was not taken.
  [[nodiscard]] const Span* find(std::int64_t number, double clock) const;
  /// NaN if there is no row.
  [[nodiscard]] double latest() const { return latest_; }
  [[nodiscard]] std::size_t size() const { return spans_.size(); }

  void add(std::int64_t number, double clock);
  /// Forgets the shortest gaps, so that at most `most` spans are left.
  void shrink(std::size_t most);
  void persist(state::Archive& archive);

 private:
  [[nodiscard]] bool follows(const Span& before, const Span& after) const;

  std::vector<Span> spans_;  ///< By their earliest times.
  double latest_ = missing;
  double tick_ = missing;  ///< The smallest step of the time so far.
  std::uint64_t rows_ = 0;
};

}  // namespace pairstream::pipeline
