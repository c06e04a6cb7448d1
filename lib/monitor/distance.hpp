#pragma once

#include <cmath>
#include <span>

namespace pairstream {

/// Between two mean embeddings, this is their maximum mean discrepancy.
[[nodiscard]] inline double euclidean_distance(std::span<const double> a,
                                               std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

}  // namespace pairstream
