#pragma once

#include <functional>

#include "adapt/examples.hpp"
#include "features/sample.hpp"
#include "features/support_set.hpp"

namespace pairstream {

/// The two choices that set a model's smoothness, in forms that mean the same on any stream.
struct Tuning {
  double locality = 0.5;  ///< gamma times the number of live columns.
  double ridge = 0.01;    ///< 2 lambda over the stiffness of the risk.

  void persist(state::Archive& archive);
};

/// Single precision cannot resolve a smaller penalty.
inline constexpr double finest_ridge = 1e-7;

/// The ridge for a stream with `surplus` times the evidence of the sample that `tuned` suits.
[[nodiscard]] double stream_ridge(double tuned, double surplus);

/// The budget of the candidates in a tuning on this many rows. Smaller models choose much the same
/// smoothness as the full one, at a cost that falls as the square of their size.
[[nodiscard]] std::size_t trial_budget(std::size_t budget, std::size_t rows);

/// The first row of each fold, and the end. Folds hold equal shares of the weight, which sums to 1,
/// so that each has its part of a rare outcome.
[[nodiscard]] std::vector<std::size_t> fold_edges(std::span<const double> weights);

/// For each ridge, the share of a target's variance that held-out predictions leave unexplained.
using HeldOutErrors =
    std::function<std::vector<double>(double locality, std::span<const double> ridges)>;
/// Weighs the neighbours of the present choices by their errors on examples with these weights.
[[nodiscard]] Tuning tune(Tuning present, bool free_locality, std::span<const double> weights,
                          const HeldOutErrors& errors_for);

/// What a cross-validation tries to predict.
struct Validation {
  Rows examples;
  std::span<const double> weights;  ///< One per example. They sum to 1.
  simd::Matrix targets;  ///< One row per target: centred, and times the root of each weight.
  bool order_only;       ///< Shrinking every prediction alike does no harm, as in a ranking.
};

/// Cross-validates the ridge, and with `free_locality` the neighbours of the present locality.
///
/// Folds are blocks of time, since random folds of dependent rows leak. Each candidate is a ridge
/// regression. The support sets must share their units and stretch.
[[nodiscard]] Tuning tune(Tuning present, bool free_locality, const Validation& validation,
                          const std::function<SupportSet(double locality)>& support_for);

/// For a ranker. The target is the examples' standing, which makes each candidate the first Newton
/// step of the logistic ranker, and does not depend on outliers or on the outcome's units.
[[nodiscard]] Tuning tune(Tuning present, bool free_locality, const Sample& sample,
                          const Standing& standing,
                          const std::function<SupportSet(double locality)>& support_for);

}  // namespace pairstream
