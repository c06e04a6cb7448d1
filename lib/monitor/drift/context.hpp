#pragma once

#include <cstddef>
#include <cstdint>

#include "pairstream/events.hpp"

// What passes between the monitor and the watchers of its sensors and pairs.
namespace pairstream::drift {

/// What a watcher needs to know about the present row.
struct Context {
  std::uint64_t row = 0;      ///< Counts learned rows too.
  double memory_rows = 0;     ///< How long peaks and repeated changes are remembered.
  float sensor_surprise = 0;  ///< See Strictness.
  float pair_surprise = 0;
  float fading = 0;       ///< 1 / memory_rows.
  bool learning = false;  ///< The row is known to be good.
};

/// What a watcher made of a row. After `changed`, its `accept` must be called.
enum class Signal { none, changed, recovered, silent };

/// A change in one sensor or pair. Several may belong to one drift.
struct Finding {
  DriftKind kind = DriftKind::level;
  float strength = 0;     ///< The deviation as a multiple of its limit.
  std::uint64_t age = 0;  ///< Rows since it began.
  double before = 0;
  double after = 0;
  bool continues = false;  ///< It is more of a departure that has been reported.
};

}  // namespace pairstream::drift
