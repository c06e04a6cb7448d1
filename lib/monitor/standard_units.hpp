#pragma once

#include <algorithm>
#include <cmath>
#include <span>

// The geometry that MeanEmbedding and ConvergenceMonitor share.
namespace pairstream {

/// (reading - centre) / scale, kept far from overflow. A missing reading counts as the centre.
[[nodiscard]] inline double standard_units(double reading, double centre, double scale) {
  constexpr double farthest = 1e100;
  return std::isnan(reading) ? 0 : std::clamp((reading - centre) / scale, -farthest, farthest);
}

[[nodiscard]] inline double euclidean_distance(std::span<const double> a,
                                               std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

}  // namespace pairstream
