#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace pairstream::cli {

inline constexpr double usual_checkpoint_seconds = 30;

/// Says when to repeat a task, such as saving, that is only needed once the stream has changed.
///
/// The waits begin at a second and double up to `longest`, so that a process that often crashes
/// early still makes progress. A slow task is put off, to take at most 5% of the time.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  explicit Pace(Seconds longest) : longest_(longest), wait_(std::min(longest, Seconds(1))) {}

  /// `version` is any number that grows as the stream changes.
  template <class Chore>
  void run_if_due(std::uint64_t version, Chore chore) {
    constexpr int rest_per_work = 20;
    const Clock::time_point start = Clock::now();
    if (version == version_ || start - last_ < std::max<Seconds>(wait_, rest_)) return;
    chore();
    version_ = version;
    last_ = Clock::now();
    rest_ = rest_per_work * (last_ - start);
    wait_ = std::min(longest_, 2 * wait_);
  }

 private:
  Seconds longest_;
  Seconds wait_;
  Seconds rest_{0};
  Clock::time_point last_ = Clock::now();
  std::uint64_t version_ = 0;
};

}  // namespace pairstream::cli
