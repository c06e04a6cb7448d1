#pragma once

#include <vector>

#include "pairs/metric.hpp"
#include "pairs/pair_set.hpp"

namespace pairstream::pairs {

/// The mean loss over a set of pairs plus lambda |w|^2, for weights w on whitened features.
/// Each call is one pass over the pairs.
struct Risk {
  const PairSet& pairs;
  Form form;
  Loss loss;
  double lambda;

  struct Slope {
    Dense gradient;
    /// For each row of the set, the step curvature of all the pairs that it is in.
    std::vector<double> curvatures;
    /// The root of the sum of the squared weighted slopes, by which to judge rounding.
    double size = 0;
  };
  [[nodiscard]] Slope slope(const Dense& weights) const;
  /// M direction, for the Hessian M at `weights`.
  [[nodiscard]] Dense hessian_times(const Dense& weights, Bend bend, const Dense& direction) const;
  /// The mean of L(u, t) - L(u, 0), without the penalty.
  [[nodiscard]] double shifted(const Dense& weights) const;

  /// From at most about `most_rows` rows. The default is plenty to steer a solver.
  [[nodiscard]] Metric metric(const Slope& at, std::size_t most_rows = 4096) const;
  [[nodiscard]] Dense zero() const { return zero_weights(form, pairs.basis()->width()); }
  /// Turns a sum over pairs of raw features into a gradient on the whitened ones.
  [[nodiscard]] Dense whitened(const Dense& raw_sum) const;
};

}  // namespace pairstream::pairs
