#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "pipeline/take/key_record.hpp"

namespace pairstream::pipeline {

/// One time for a stream whose devices' clocks may disagree. It never goes back.
class StreamClock {
 public:
  /// NaN until two rows have had times.
  [[nodiscard]] double now() const { return now_; }

  /// Takes a row's time. A key that starts more than `tolerance` from the stream's clock, or falls
  /// that far behind it, is assumed to have a clock offset.
  void hear(double clock, KeyRecord& key, double tolerance) {
    if (std::isnan(clock)) {
      key.last_clock = now_;
      return;
    }
    const double reference = std::isnan(now_) ? previous_ : now_;
    const double lag = reference - (clock + key.clock_offset);
    if ((std::isnan(key.last_clock) ? std::abs(lag) : lag) > tolerance) key.clock_offset += lag;
    clock += key.clock_offset;
    // Advance only to the earlier of two consecutive times, since one time may be wrong.
    now_ = std::fmax(now_, std::min(std::exchange(previous_, clock), clock));
    key.last_clock = std::fmax(now_, clock);
  }

  void persist(state::Archive& archive) {
    archive.field("clock", now_);
    archive.field("last_clock", previous_);
  }

 private:
  double now_ = missing;
  double previous_ = missing;
};

}  // namespace pairstream::pipeline
