#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "models/forecast/arithmetic.hpp"

namespace pairstream::forecasting {

/// What one key remembers of one column's recent readings. The means reach further back than the
/// lags do, and have no range outside which they stop working.
struct ColumnMemory {
  void observe(double reading) {
    if (std::isnan(reading)) {
      ++age;
      return;
    }
    earlier_change = change;
    change = std::isnan(fast_mean) ? 0 : reading - last;
    last = reading;
    age = 0;
    track(fast_mean, reading, 1.0 / 4);
    track(slow_mean, reading, 1.0 / 32);
    ++readings;
    track(long_mean, reading, rate_after(readings, 1.0 / 256));
    const double distance = std::abs(reading - slow_mean);
    if (std::isfinite(distance)) track(unit, distance, rate_after(readings, 1.0 / 512));
  }

  void interrupt() {
    fast_mean = slow_mean = missing;
    change = 0;
  }

  static void members(ColumnMemory& memory, auto visit) {
    visit("last", memory.last);
    visit("age", memory.age);
    visit("change", memory.change);
    visit("earlier_change", memory.earlier_change);
    visit("fast_mean", memory.fast_mean);
    visit("slow_mean", memory.slow_mean);
    visit("long_mean", memory.long_mean);
    visit("unit", memory.unit);
    visit("readings", memory.readings);
  }

  double last = missing;  ///< The latest reading that was not missing.
  double age = 0;         ///< Rows since then.
  double change = 0;      ///< From the reading before `last`.
  double earlier_change = 0;
  double fast_mean = missing;
  double slow_mean = missing;
  double long_mean = missing;
  /// The usual distance from the slow mean. In this unit, keys of any size can share weights.
  double unit = 0;
  std::uint64_t readings = 0;
};

}  // namespace pairstream::forecasting
