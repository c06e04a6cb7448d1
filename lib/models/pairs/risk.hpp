#pragma once

#include <vector>

#include "models/pairs/logistic_sums.hpp"
#include "models/pairs/metric.hpp"
#include "models/pairs/pair_set.hpp"

namespace pairstream::pairs {

/// The mean loss over a set of pairs plus lambda |w|^2, for weights w on whitened features.
/// Each sum is one pass over the pairs.
struct Risk {
  const PairSet& pairs;
  Form form;
  Loss loss;
  double lambda;

  /// The mean of L(u, t) - L(u, 0), without the penalty.
  [[nodiscard]] double shifted(const Dense& weights) const;
  /// Where the model is zero, the sum over the rows of their pairs' step curvature.
  [[nodiscard]] double stiffness() const;

  /// Means over the pairs, where the model is zero.
  struct Pull {
    Dense gradient;  ///< On the raw features, before restrict_to.
    double slope = 0;
    double squared_slope = 0;
  };
  [[nodiscard]] Pull first_pull() const;

  [[nodiscard]] Dense zero() const { return zero_weights(form, pairs.basis()->width()); }
  /// Turns a sum over pairs of raw features into a gradient on the whitened ones.
  [[nodiscard]] Dense whitened(const Dense& raw_sum) const;
};

/// A risk to second order, about some weights.
class Quadratic {
 public:
  Quadratic(Risk risk, Dense weights, Bend bend);
  /// One pass over the pairs.
  void move_to(Dense weights, Bend bend);

  [[nodiscard]] const Risk& risk() const { return risk_; }
  [[nodiscard]] const Dense& weights() const { return weights_; }
  [[nodiscard]] const Dense& gradient() const { return gradient_; }
  /// The root of the sum of the squared weighted slopes, by which to judge rounding.
  [[nodiscard]] double size() const { return size_; }

  /// One pass, which is a quick one if the pairs are few enough for their curvatures to be kept.
  [[nodiscard]] Dense hessian_times(const Dense& direction) const;
  /// From at most about `most_rows` rows. The default is plenty to steer a solver.
  [[nodiscard]] Metric metric(std::size_t most_rows = 4096) const;

 private:
  /// Sets the block's slopes, and its weighted curvatures.
  void differentiate(PairBlock& block) const;
  /// The passes for any form and loss, on the raw features.
  [[nodiscard]] PassSums general_sums();
  [[nodiscard]] Dense general_hessian_times(const Dense& direction) const;

  Risk risk_;
  Dense weights_;
  Dense raw_;  ///< The same, on the raw features.
  Bend bend_ = Bend::step;
  Dense gradient_;
  double size_ = 0;
  std::vector<double> row_curvatures_;    ///< For each row, that of all the pairs that it is in.
  std::vector<Dense> curvatures_;         ///< For each block, or empty.
  std::optional<LogisticSums> logistic_;  ///< Takes the place of the general passes.
};

}  // namespace pairstream::pairs
