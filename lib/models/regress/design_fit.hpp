#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/regress/design.hpp"
#include "models/regress/working_loss.hpp"
#include "simd/cholesky.hpp"

namespace pairstream::regress {

/// Finds the exact minimiser on a design, one output at a time.
class DesignFit {
 public:
  /// `lone_ridge` is for an output so rare that the design has all that is known of it.
  DesignFit(const Design& design, RegressionLoss loss, double ridge, double lone_ridge)
      : design_(design),
        loss_(loss),
        ridge_(static_cast<float>(ridge)),
        lone_ridge_(static_cast<float>(lone_ridge)) {}

  /// Replaces one output's `targets` by working ones whose ridge regression is the minimiser.
  /// Returns the loss as it stands there.
  WorkingLoss settle(std::span<float> targets);

  /// How much the design explains of the gap between some targets and those carried over.
  struct Discord {
    double explained = 0;
    double chance = 0;  ///< More than a pure noise would leave explained.
  };
  /// For each target. `carried` is the fit of the whole stream on the design's rows, and `targets`
  /// come from these rows alone.
  [[nodiscard]] std::vector<Discord> discords(const simd::Matrix& carried,
                                              const simd::Matrix& targets);

 private:
  [[nodiscard]] const simd::Cholesky& whole_factor();

  const Design& design_;
  RegressionLoss loss_;
  float ridge_;
  float lone_ridge_;
  std::optional<simd::Cholesky> factor_;  ///< Made when first needed.
};

/// Sets `targets` to the `carried` ones, plus the share of the difference that `discord` shows to
/// be more than chance. That corrects the errors of a poor earlier support set without adding the
/// sample's noise. `presence` is the share of the rows that had these targets.
void reconcile(std::span<const float> carried, std::span<float> targets, DesignFit::Discord discord,
               double presence);

}  // namespace pairstream::regress
