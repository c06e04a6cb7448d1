#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "monitor/drift/channel.hpp"
#include "monitor/drift/habit.hpp"

namespace pairstream::drift {

TUNE(near_home, 0.35);
TUNE(credit_needed, 0.4);

/// Whether a sensor or a pair is away from its first baseline, and the evidence that it is back.
class Departure {
 public:
  [[nodiscard]] bool away() const { return away_ != 0; }
  /// The scale whose windows tell the baseline from the regime that followed it.
  [[nodiscard]] std::size_t scale() const { return scale_; }

  void leave(std::size_t scale) {
    away_ = 1;
    scale_ = static_cast<std::uint32_t>(scale);
    credit_ = 0;
  }

  /// Whether `weigh` is due when the regime is this many blocks old: twice a window.
  [[nodiscard]] bool due(std::uint64_t blocks) const {
    const std::uint64_t window = Stretch{scale_}.length();
    return away() && blocks >= window && blocks % (window / 2) == 0;
  }

  /// A CUSUM on the window's distance from the baseline. Returns whether it is back.
  bool weigh(float home_excess) {
    credit_ = std::max(0.F, credit_ + (near_home - home_excess) / 2);
    return credit_ > credit_needed;
  }

  /// For a change towards the baseline. Returns whether to wait and see if it is a recovery.
  bool wait(std::uint64_t blocks) {
    constexpr std::uint64_t patient_windows = 8;
    constexpr std::uint64_t settling_blocks = 32;
    const std::uint64_t patience = patient_windows * Stretch{scale_}.length() + settling_blocks;
    if (waiting_since_ == 0 || blocks - waiting_since_ > 2 * patience) waiting_since_ = blocks;
    return blocks - waiting_since_ < patience;
  }

  /// Returns whether such departures have become a habit.
  bool come_back(std::uint64_t row, double false_alarm_rows) {
    away_ = 0;
    waiting_since_ = 0;
    return habit_.strike(row, false_alarm_rows);
  }

  void stop_waiting() { waiting_since_ = 0; }

 private:
  std::uint16_t away_ = 0;
  std::uint16_t scale_ = 0;
  float credit_ = 0;
  std::uint64_t waiting_since_ = 0;
  Habit habit_;
};

}  // namespace pairstream::drift
