#pragma once

#include <span>

#include "pairstream/regressor.hpp"
#include "regress/design.hpp"
#include "simd/cholesky.hpp"
#include "state/archive.hpp"

// A robust loss, and outputs that are sometimes missing, as plain least squares on working targets:
// the prediction plus a multiple of the residual's pull (Huber's modified residuals). The fixed
// point is the true minimiser, and all outputs can still share one matrix of moments.
namespace pairstream::regress {

/// One over the loss's mean curvature, which makes each step a Newton step. With the threshold tied
/// to the median residual it hardly depends on the noise's law, and below 2 it cannot diverge.
[[nodiscard]] constexpr float step_gain(RegressionLoss loss) {
  return loss == RegressionLoss::huber ? 1.75F : 1;
}

/// The weighted mean of the values that are not missing, or zero.
[[nodiscard]] double observed_mean(std::span<const float> values, std::span<const double> shares);

/// Makes the working targets of one output.
class WorkingLoss {
 public:
  explicit WorkingLoss(RegressionLoss loss, float threshold = 1, float presence = 1)
      : loss_(loss), threshold_(threshold), presence_(presence) {}

  /// For the stream's next row, whose output may be missing.
  [[nodiscard]] float next_target(float observed, float predicted);

  void persist(state::Archive& archive);

 private:
  RegressionLoss loss_;
  float threshold_;
  float presence_;  ///< The share of recent rows that have this output.
};

/// Finds the exact minimiser on a design, one output at a time.
class ExactFit {
 public:
  ExactFit(const Design& design, RegressionLoss loss, double ridge);

  /// Replaces one output's `targets` by working ones whose ridge regression is the minimiser.
  /// Returns the loss as it stands there.
  WorkingLoss settle(std::span<float> targets) const;

  /// `carried` is what the whole stream makes of the design's rows, and `targets` what these rows
  /// alone do. Rows `first` to `first + count` of `targets` become the former, moved together
  /// towards the latter by as much as the design explains of their difference beyond chance. That
  /// sheds what a poor earlier support set got wrong, without taking on the sample's noise.
  void reconcile(const simd::Matrix& carried, simd::Matrix& targets, std::size_t first,
                 std::size_t count) const;

 private:
  const Design& design_;
  RegressionLoss loss_;
  float ridge_;
  simd::Cholesky factor_;
  double chance_share_;  ///< Of a pure noise's variance, more than a fit on the design explains.
};

}  // namespace pairstream::regress
