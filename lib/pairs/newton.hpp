#pragma once

#include "pairs/risk.hpp"

namespace pairstream::pairs {

/// When an iteration stops.
struct Limits {
  double tolerance;
  std::size_t iterations;
};

/// M^-1 target for the Hessian M at `weights`, by conjugate gradients with `metric` to guide them.
/// The tolerance is on the residual, as a share of the target.
[[nodiscard]] Dense solve_hessian(const Risk& risk, const Dense& weights, Bend bend,
                                  const Metric& metric, const Dense& target, Limits limits);

struct Progress {
  bool converged = false;
  std::size_t iterations = 0;
};

/// Moves `weights` to a minimiser by damped Newton steps, each found in at most `passes` passes.
/// The tolerance is on the last step, as a share of the weights' norm.
Progress minimise(const Risk& risk, Dense& weights, Limits limits, std::size_t passes);

}  // namespace pairstream::pairs
