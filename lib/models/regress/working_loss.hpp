#pragma once

#include <cmath>

#include "pairstream/regressor.hpp"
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

/// About one standard deviation of Gaussian noise, at which the loss is 93% efficient.
inline constexpr float threshold_per_median = 1.5F;
/// In units of the output's scale. Keeps the loss smooth where most residuals are zero.
inline constexpr float least_threshold = 1e-3F;
/// A residual is divided by the share of rows that have the output, but by no less than this, which
/// would overshoot.
inline constexpr float least_presence = 1.F / 3;

/// Half the loss's slope.
[[nodiscard]] inline float pull(RegressionLoss loss, float residual, float threshold) {
  if (loss == RegressionLoss::squared) return residual;
  const float relative = residual / threshold;
  return residual / std::sqrt(1 + relative * relative);
}

/// Makes the working targets of one output.
class WorkingLoss {
 public:
  explicit WorkingLoss(RegressionLoss loss, float threshold = 1, float presence = 1)
      : loss_(loss), threshold_(threshold), presence_(presence) {}

  /// For the stream's next row, whose output may be missing.
  [[nodiscard]] float next_target(float observed, float predicted);
  [[nodiscard]] float presence() const { return presence_; }
  /// Whether an output that is not missing is its own target, whatever was predicted.
  [[nodiscard]] bool plain() const { return loss_ == RegressionLoss::squared && presence_ == 1; }

  void persist(state::Archive& archive);

 private:
  RegressionLoss loss_;
  float threshold_;
  float presence_;  ///< The share of recent rows that have this output.
};

}  // namespace pairstream::regress
