#pragma once

#include <span>

#include "features/support_set.hpp"
#include "simd/matrix.hpp"

namespace pairstream {

/// The Hessian M of the regularised risk, as it was at the last rebuild. It turns a gradient into
/// the step M^-1 g, and measures a row's leverage.
class Curvature {
 public:
  /// `root` is a lower triangular R with R' R = M^-1 on the support set's features, and
  /// `whitened_centre` is R times the curvature-weighted mean of the features.
  Curvature(const SupportSet& support, double lambda, simd::Matrix root,
            simd::Floats whitened_centre);
  /// Takes no steps: for a model that has yet to see a pair.
  explicit Curvature(const SupportSet& support);

  /// gradient += factor 2 lambda K weights
  void add_penalty(std::span<const float> weights, double factor, std::span<float> gradient) const;
  /// Overwrites g with M^-1 g, and returns g' M^-1 g.
  [[nodiscard]] double solve(std::span<float> gradient) const;
  /// k' M^-1 k for the centred features k, estimated on 16 fixed random directions, typically to
  /// within a third. The exact value would cost more than all the rest of an update.
  [[nodiscard]] double leverage(std::span<const float> features) const;

  [[nodiscard]] double lambda() const { return lambda_; }

  /// `support` is the one that it was built for.
  void persist(state::Archive& archive, const SupportSet& support);

 private:
  double lambda_;
  simd::Matrix root_;
  simd::Floats whitened_centre_;
  simd::Matrix radial_gram_;
  simd::Matrix sketch_;
  simd::Floats sketched_centre_;
};

}  // namespace pairstream
