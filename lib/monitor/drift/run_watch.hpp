#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "monitor/drift/habit.hpp"

namespace pairstream::drift {

/// Notices a run, of repeated or of missing readings, far longer than the sensor's earlier ones.
class RunWatch {
 public:
  /// Lengthens the run. Returns true once in a run: when it becomes too long.
  bool extend(std::uint64_t shortest_alarm, double surprise) {
    if (++length_ < shortest_alarm || alarmed() || runs_ < fewest_runs) return false;
    // Of n runs with an exponential tail, the longest has a surprise of about log n.
    const double stretch = 1 + surprise / std::log(static_cast<double>(runs_));
    alarmed_ = static_cast<double>(length_) > stretch * static_cast<double>(longest_ + 1);
    return alarmed();
  }

  /// Ends the run, which may be empty. One that raised an alarm is learned only as a habit.
  void end(std::uint64_t row, double false_alarm_rows) {
    if (!alarmed() || habit_.strike(row, false_alarm_rows)) longest_ = std::max(longest_, length_);
    ++runs_;
    length_ = 0;
    alarmed_ = 0;
  }

  /// Lengthens a run that is known to be good.
  void learn() { longest_ = std::max(longest_, ++length_); }

  [[nodiscard]] bool alarmed() const { return alarmed_ != 0; }
  [[nodiscard]] std::uint64_t length() const { return length_; }
  /// Whether the run is on its way to an alarm.
  [[nodiscard]] bool suspicious() const {
    return runs_ >= fewest_runs && length_ > 2 * (longest_ + 2);
  }

 private:
  /// A sensor with fewer has not shown that it is live.
  static constexpr std::uint64_t fewest_runs = 16;

  std::uint64_t length_ = 0;
  std::uint64_t longest_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t alarmed_ = 0;
  Habit habit_;
};

}  // namespace pairstream::drift
