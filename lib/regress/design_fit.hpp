#pragma once

#include <optional>
#include <span>

#include "regress/design.hpp"
#include "regress/working_loss.hpp"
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

  /// `carried` is what the whole stream makes of the design's rows, and `targets` what these rows
  /// alone do. Rows `first` to `first + count` of `targets` become the former, moved together
  /// towards the latter by as much as the design explains of their difference beyond chance. That
  /// sheds what a poor earlier support set got wrong, without taking on the sample's noise.
  /// `presence` is the share of the rows that had these targets.
  void reconcile(const simd::Matrix& carried, simd::Matrix& targets, std::size_t first,
                 std::size_t count, double presence);

 private:
  [[nodiscard]] const simd::Cholesky& whole_factor();
  /// Of a pure noise's variance, more than a fit on the design explains.
  [[nodiscard]] double chance_share();

  const Design& design_;
  RegressionLoss loss_;
  float ridge_;
  float lone_ridge_;
  std::optional<simd::Cholesky> factor_;  ///< Made when first needed, as is the next.
  std::optional<double> chance_share_;
};

}  // namespace pairstream::regress
