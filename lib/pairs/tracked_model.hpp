#pragma once

#include <memory>

#include "pairs/metric.hpp"
#include "state/archive.hpp"

namespace pairstream::pairs {

/// The function phi(a)' W phi(b), with the metric by which it follows a stream between rebuilds.
class TrackedModel {
 public:
  /// Zero everywhere, and takes no steps.
  TrackedModel(Form form, SupportSet support);
  /// `weights` and `metric` are on the whitened features.
  TrackedModel(Form form, std::shared_ptr<const SupportBasis> basis, const Dense& weights,
               const Metric& metric, double lambda);

  [[nodiscard]] double value(Row a, Row b) const;

  /// Takes the Newton step of the pairs in `block`, whose weights say how much of the stream's risk
  /// they add, and of that `share` of the penalty. It stops short where they would overshoot.
  void step(PairBlock& block, const Loss& loss, double share);

  /// Whether the steps have taken it so far that its metric no longer holds.
  [[nodiscard]] bool has_strayed() const { return strayed_; }

  [[nodiscard]] const std::shared_ptr<const SupportBasis>& basis() const { return basis_; }
  [[nodiscard]] const SupportSet& support() const { return basis_->support(); }
  [[nodiscard]] const Dense& raw_weights() const { return raw_; }
  [[nodiscard]] double lambda() const { return lambda_; }

  void persist(state::Archive& archive);

 private:
  void judge_distance();

  Form form_;
  std::shared_ptr<const SupportBasis> basis_;
  double lambda_ = 0;
  /// From the raw features to orthonormal ones in which the metric is diagonal.
  Transform turn_;
  Dense diagonal_;
  Dense weights_;  ///< On the turned features.
  Dense start_;    ///< The same, when the metric was measured.
  bool strayed_ = false;
  Dense raw_;  ///< `weights_`, on the raw features.

  struct {
    Dense gradient, step, weights, raw, start, moves, slopes, spare;
  } room_;
};

}  // namespace pairstream::pairs
