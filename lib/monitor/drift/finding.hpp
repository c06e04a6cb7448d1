#pragma once

#include <cstddef>
#include <cstdint>

#include "pairstream/events.hpp"

namespace pairstream::drift {

/// What every watcher needs to know about the present row.
struct Context {
  std::uint64_t row = 0;  ///< Counts learned rows too.
  double false_alarm_rows = 0;
  float sensor_surprise = 0;  ///< See Strictness.
  float pair_surprise = 0;
  float fading = 0;  ///< The share of a peak that one row forgets.
  bool learning = false;
};

/// A change in one sensor or pair. Several may belong to one drift.
struct Finding {
  DriftKind kind = DriftKind::level;
  float strength = 0;     ///< See Excess.
  std::uint64_t age = 0;  ///< Rows since it began.
  double before = 0;
  double after = 0;
  bool continues = false;  ///< It is more of the wear that has been reported.
};

}  // namespace pairstream::drift
