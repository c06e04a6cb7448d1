#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "monitor/drift/context.hpp"

namespace pairstream::drift {

/// Tells a fault from a habit. A change that keeps coming, such as a duty cycle or a nightly
/// outage, is how the stream behaves, so for a while it is learned and not reported.
class Habit {
 public:
  /// Counts a change.
  void strike(const Context& context) {
    const auto calm = static_cast<double>(context.row - last_row_);
    const double memory = context.memory_rows / 4;
    strikes_ = strikes_ * std::exp(-calm / memory) + (calm < brief_calm ? 2 : 1);
    last_row_ = context.row;
    const double lesson = std::min(std::max(changes_to_learn * calm, 2 * brief_calm), memory);
    lesson_rows_ = strikes_ > habit_strikes ? lesson : 0;
  }

  [[nodiscard]] bool being_learned(const Context& context) const {
    return static_cast<double>(context.row - last_row_) < lesson_rows_;
  }

 private:
  /// Four changes make a habit, or two if the stream had hardly been calm before either.
  static constexpr double habit_strikes = 3.5;
  static constexpr double brief_calm = 4096;
  /// The lesson lasts for about this many more of them.
  static constexpr double changes_to_learn = 16;

  double strikes_ = 0;
  double lesson_rows_ = 0;
  std::uint64_t last_row_ = 0;
};

}  // namespace pairstream::drift
