#pragma once

#include <cmath>
#include <cstdint>

#include "monitor/drift/tune.hpp"

namespace pairstream::drift {

TUNE(habit_strikes, 3.5);

/// Tells a fault from a habit. A departure that keeps coming and going, such as a duty cycle or a
/// nightly outage, is how the stream behaves, and no longer news.
class Habit {
 public:
  /// Counts a departure that has ended, and returns whether such departures are now a habit.
  bool strike(std::uint64_t row, double false_alarm_rows) {
    // A stream that has hardly been calm has little claim that this was unusual.
    constexpr double brief_calm = 4096;
    const auto rows = static_cast<double>(row - last_row_);
    strikes_ = strikes_ * std::exp(-rows / false_alarm_rows) + (rows < brief_calm ? 2 : 1);
    last_row_ = row;
    return strikes_ > habit_strikes;
  }

 private:
  double strikes_ = 0;
  std::uint64_t last_row_ = 0;
};

}  // namespace pairstream::drift
