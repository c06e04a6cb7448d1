#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/streams.hpp"
#include "timing.hpp"

// The stream and the measurements that ranker_speed and pipeline_speed share.
namespace pairstream::bench {

/// Eight AR(0.9) sensors, and an outcome of 1 or -1.
inline testing::Dataset two_classes(std::size_t rows) {
  testing::Dataset data = testing::autoregressive(rows, 8, 0.9, testing::curved, 0.3, /*seed=*/1);
  for (double& outcome : data.outcomes) outcome = outcome > 0 ? 1 : -1;
  return data;
}

/// `seconds` has the time of each update in turn.
inline void print_latency(std::vector<double> seconds) {
  constexpr std::ptrdiff_t settled = 10'000;
  const double slowest = 1e3 * std::ranges::max(seconds);
  fmt::print("| slowest call | {:.1f} ms |\n", slowest);
  const auto tail = seconds.end() - (std::ssize(seconds) - settled) / 1000;
  std::nth_element(seconds.begin() + settled, tail, seconds.end());
  fmt::print("| 99.9% of updates after row 10,000 | {:.1f} µs |\n", 1e6 * *tail);
}

inline void print_forgetting(double nanoseconds, double by_default) {
  fmt::print("| with a half-life of 1,000 | {:.0f} ns: {:.1f} times the default |\n", nanoseconds,
             nanoseconds / by_default);
}

}  // namespace pairstream::bench
