#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace pairstream {

/// As the next function, given that `above` of the `xs` are at most x.
[[nodiscard]] inline double interpolate(std::span<const double> xs, std::span<const double> ys,
                                        double x, std::size_t above) {
  if (above == 0) return ys.front();
  if (above == xs.size()) return ys.back();
  const double share = (x - xs[above - 1]) / (xs[above] - xs[above - 1]);
  return ys[above - 1] + share * (ys[above] - ys[above - 1]);
}

/// The line through the points (xs[k], ys[k]) at x, level beyond them. `xs` never falls.
[[nodiscard]] inline double interpolate(std::span<const double> xs, std::span<const double> ys,
                                        double x) {
  return interpolate(xs, ys, x, std::ranges::upper_bound(xs, x) - xs.begin());
}

}  // namespace pairstream
