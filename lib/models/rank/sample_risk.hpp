#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "features/sample.hpp"
#include "models/rank/pair_table.hpp"
#include "simd/cholesky.hpp"

namespace pairstream {

/// The risk of a model on a sample: the mean loss over a few dozen random pairs per example.
/// It works on whitened features, in which the penalty is lambda |w|^2.
class SampleRisk {
 public:
  SampleRisk(const Sample& sample, bool explicit_pairs, simd::Matrix features, Loss loss,
             Random& random);

  [[nodiscard]] const simd::Matrix& features() const { return features_; }
  /// Each example's score under these weights.
  [[nodiscard]] simd::Floats scores(std::span<const float> weights) const;

  /// The second derivative of the risk, summed over the examples' scores, where all are zero.
  [[nodiscard]] double stiffness();

  struct Hessian {
    simd::Cholesky factor;  ///< Of M, the Hessian of the risk plus 2 lambda.
    simd::Floats centre;    ///< The curvature-weighted mean of the features.
  };
  [[nodiscard]] Hessian hessian(std::span<const float> weights, double lambda);

  /// Moves `weights` to the minimiser of the risk plus lambda |w|^2, by damped Newton steps.
  /// Returns the last Hessian on the way.
  Hessian minimise(std::span<float> weights, double lambda);
  /// The same, starting from a function on other features, which gives the examples these scores.
  Hessian minimise_from(std::span<const float> near, simd::Floats& weights, double lambda);

  /// Sets slopes() and curvatures(): the risk's derivatives in each example's score.
  void differentiate(std::span<const float> scores);
  [[nodiscard]] std::span<const float> slopes() const { return slopes_; }
  [[nodiscard]] std::span<const double> curvatures() const { return curvatures_; }
  /// Leaves an example out of every pair from now on.
  void leave_out(std::size_t example) { table_.set(entry_[example], 0, 0.0, 0); }

 private:
  [[nodiscard]] Hessian hessian(double lambda) const;
  /// Requires: the derivatives are those at `weights`, and `curvature` was taken near them.
  Hessian descend(std::span<float> weights, double lambda, Hessian curvature);

  simd::Matrix features_;
  Loss loss_;
  std::size_t run_;                 ///< Examples are paired with whole runs of this many entries.
  std::vector<std::size_t> entry_;  ///< Each example's place in the table, in random order.
  std::vector<std::size_t> partners_;  ///< Each example's run, by its first entry.
  PairTable table_;
  double total_weight_ = 0;
  simd::Floats slopes_;
  std::vector<double> curvatures_;
};

}  // namespace pairstream
