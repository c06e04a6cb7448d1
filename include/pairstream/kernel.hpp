#pragma once

#include <cstddef>
#include <vector>

#include "pairstream/checkpoint.hpp"

namespace pairstream {

/// The most rows that a support set may have.
inline constexpr std::size_t max_budget = 2048;

/// Fixed units for the readings: z = (x - centre) / scale, with one entry per column.
struct Scaling {
  std::vector<double> centre;
  std::vector<double> scale;

  void validate() const;
  bool operator==(const Scaling&) const = default;
};

enum class KernelShape {
  gaussian,   ///< exp(-gamma |z - z'|^2)
  laplacian,  ///< exp(-gamma |z - z'|)
};

/// How alike two scaled rows are.
struct Kernel {
  KernelShape shape = KernelShape::gaussian;
  /// Bounds each reading as z / sqrt(1 + (z / 4)^2) and adds the linear term z . z' / d, which
  /// keeps the order correct when a sensor moves outside the range of the support set.
  bool linear = true;

  bool operator==(const Kernel&) const = default;
};

}  // namespace pairstream
