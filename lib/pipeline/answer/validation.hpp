#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/rank/sample_risk.hpp"

namespace pairstream::pipeline {

/// The rows of a sample are cut into this many folds, each of neighbours in time or of whole lives.
inline constexpr std::size_t fold_count = 6;
/// Where each fold begins, and then where the last one ends.
using FoldBounds = std::array<std::size_t, fold_count + 1>;

/// The scores that each fold of a sample would get from a linear model that was fitted without it.
/// Each such model is one Newton step from the fit on all the rows, so none costs a pass over them.
class HeldOutScores {
 public:
  /// `risk` is borrowed. Its derivatives must be those at `weights`.
  HeldOutScores(const SampleRisk& risk, std::span<const float> weights, const FoldBounds& folds);

  /// Under the penalty lambda |w|^2. The terms that `dropped` marks, if any, get no weight.
  [[nodiscard]] simd::Floats operator()(double lambda, const std::vector<bool>& dropped = {}) const;

 private:
  const simd::Matrix* terms_;
  std::span<const float> weights_;
  FoldBounds folds_;
  simd::Floats centre_;
  /// Of the risk without each fold.
  std::vector<simd::Matrix> hessians_;
  std::vector<simd::Floats> gradients_;
};

/// Random pairs from within each fold, on which scores are compared.
class FoldPairs {
 public:
  FoldPairs(const Sample& sample, const FoldBounds& folds, Random& random);

  /// One value for each fold that has pairs.
  [[nodiscard]] std::vector<double> concordances(std::span<const float> scores) const;

 private:
  struct Pair {
    std::uint32_t higher;
    std::uint32_t lower;
    float weight;
  };
  struct Fold {
    std::vector<Pair> pairs;
    double weight = 0;  ///< Of them all.
  };

  std::vector<Fold> folds_;
};

}  // namespace pairstream::pipeline
