#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "monitor/drift/context.hpp"
#include "monitor/drift/habit.hpp"

namespace pairstream::drift {

/// Notices a run, of repeated or of missing readings, far longer than the sensor's earlier ones.
class RunWatch {
 public:
  /// Lengthens the run. Returns true once in a run: when it becomes too long.
  bool extend(std::uint64_t shortest_alarm, const Context& context) {
    if (++length_ < shortest_alarm || alarmed() || !is_live() || context.learning) return false;
    // Of n runs with an exponential tail, the longest has a surprise of about log n.
    const double stretch = 1 + context.sensor_surprise / std::log(static_cast<double>(runs_));
    alarmed_ = static_cast<double>(length_) > stretch * static_cast<double>(longest_ + 1) ? 1 : 0;
    return alarmed();
  }

  /// Ends the run, which may be empty. One that raised an alarm is learned only as a habit.
  void end(const Context& context) {
    ++runs_;
    if (length_ == 0) return;
    if (alarmed()) habit_.strike(context);
    if (!alarmed() || habit_.being_learned(context)) longest_ = std::max(longest_, length_);
    length_ = 0;
    alarmed_ = 0;
  }

  [[nodiscard]] bool alarmed() const { return alarmed_ != 0; }
  [[nodiscard]] std::uint64_t length() const { return length_; }
  /// Whether the run is well on its way to an alarm.
  [[nodiscard]] bool suspicious() const { return is_live() && length_ > 2 * (longest_ + 2); }

 private:
  /// A constant or empty column never gets this far.
  [[nodiscard]] bool is_live() const { return runs_ >= 16; }

  std::uint64_t length_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t longest_ = 0;
  std::uint64_t alarmed_ = 0;
  Habit habit_;
};

}  // namespace pairstream::drift
