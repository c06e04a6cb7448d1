#pragma once

#include <memory>

#include "models/pairs/metric.hpp"
#include "state/archive.hpp"

namespace pairstream::pairs {

/// The function phi(a)' W phi(b), with the metric by which it follows a stream between rebuilds.
class TrackedModel {
 public:
  /// Zero everywhere, and takes no steps.
  TrackedModel(Form form, SupportBasis basis);
  /// `weights` and `metric` are on the whitened features.
  TrackedModel(Form form, std::shared_ptr<const SupportBasis> basis, const Dense& weights,
               const Metric& metric, double lambda);

  [[nodiscard]] double value(Row a, Row b) const;

  /// Takes the Newton step of the pairs in `block`, whose weights say how much of the stream's risk
  /// they add, and of that `share` of the penalty. It stops short where they would overshoot.
  void step(PairBlock& block, const Loss& loss, double share);

  /// Whether the steps have taken it so far that its metric no longer holds.
  [[nodiscard]] bool has_strayed() const;
  /// Whether the steps have mostly been towards zero, as they are after contrary outcomes but not
  /// under noise. Such steps overshoot, and later rows do not correct that.
  [[nodiscard]] bool has_retreated() const;

  [[nodiscard]] const std::shared_ptr<const SupportBasis>& basis() const { return basis_; }
  [[nodiscard]] const SupportSet& support() const { return basis_->support(); }
  [[nodiscard]] const Dense& raw_weights() const { return raw_; }
  [[nodiscard]] double lambda() const { return lambda_; }

  void persist(state::Archive& archive);

 private:
  /// Products, in the metric, of the starting weights and the move from there.
  struct Journey {
    double start = 0;
    double move = 0;
    double both = 0;
  };
  [[nodiscard]] Journey journey() const;

  Form form_;
  std::shared_ptr<const SupportBasis> basis_;
  double lambda_ = 0;
  /// From the raw features to orthonormal ones in which the metric is diagonal.
  Transform turn_;
  Dense diagonal_;
  Dense weights_;  ///< On the turned features.
  Dense start_;    ///< The same, when the metric was measured.
  Dense raw_;      ///< `weights_`, on the raw features.

  struct {
    Dense gradient, step, weights, raw, start, moves, slopes, spare;
  } room_;
};

}  // namespace pairstream::pairs
