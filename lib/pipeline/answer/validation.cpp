#include "pipeline/answer/validation.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "adapt/least_squares.hpp"

namespace pairstream::pipeline {
namespace {

/// Pairs are drawn this often in each fold, and those whose order is unknown are dropped.
constexpr std::size_t draws_per_fold = 4096;
/// More partners for each row would hardly reduce the noise, most of which is the rows' own.
constexpr std::size_t draws_per_row = 16;
constexpr std::size_t fewest_fold_pairs = 32;
/// Relative to a term's own curvature: a penalty that leaves it no weight.
constexpr float dropping_penalty = 1e4;

}  // namespace

HeldOutScores::HeldOutScores(const SampleRisk& risk, std::span<const float> weights,
                             const FoldBounds& folds)
    : terms_(&risk.features()), weights_(weights), folds_(folds) {
  const std::size_t width = weights.size();
  simd::Matrix scattered = *terms_;
  centre_ = centre_and_weigh(scattered, risk.curvatures());
  hessians_.assign(fold_count, simd::Matrix(width, width));
  gradients_.assign(fold_count, simd::Floats(width));
  for (std::size_t f = 0; f < fold_count; ++f) {
    const std::size_t size = folds[f + 1] - folds[f];
    if (size == 0) continue;
    const simd::Matrix hessian = simd::gram(scattered.block(folds[f], size));
    const auto slopes = risk.slopes().subspan(folds[f], size);
    simd::Floats gradient(width);
    simd::add_rows(terms_->block(folds[f], size), slopes, gradient);
    simd::add(gradient, -std::accumulate(slopes.begin(), slopes.end(), 0.F), centre_);
    for (std::size_t other = 0; other < fold_count; ++other) {
      if (other == f) continue;
      simd::add(hessians_[other].values(), 1, hessian.values());
      simd::add(gradients_[other], 1, gradient);
    }
  }
}

simd::Floats HeldOutScores::operator()(double lambda, const std::vector<bool>& dropped) const {
  const auto ridge = static_cast<float>(2 * lambda);
  simd::Floats scores(terms_->rows());
  for (std::size_t f = 0; f < fold_count; ++f) {
    simd::Matrix hessian = hessians_[f];
    simd::Floats step = gradients_[f];
    simd::add(step, ridge, weights_);
    for (std::size_t k = 0; k < dropped.size(); ++k) {
      const float penalty = dropped[k] ? dropping_penalty * (hessian[k][k] + ridge) : 0;
      hessian[k][k] += penalty;
      step[k] += penalty * weights_[k];
    }
    simd::Cholesky(std::move(hessian), ridge).solve(step);
    simd::Floats weights(weights_.begin(), weights_.end());
    simd::add(weights, -1, step);

    // Shift each fold's scores so that its model and the full fit agree at the centre.
    const float shift = simd::dot(step, centre_);
    const auto own = std::span(scores).subspan(folds_[f], folds_[f + 1] - folds_[f]);
    simd::dot_rows(terms_->block(folds_[f], own.size()), weights, own);
    for (float& score : own) score += shift;
  }
  return scores;
}

FoldPairs::FoldPairs(const Sample& sample, const FoldBounds& folds, Random& random) {
  std::vector<Outcome> outcomes;
  std::vector<double> weights;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    outcomes.push_back(sample.outcome(i));
    weights.push_back(sample.weight(i));
  }
  for (std::size_t f = 0; f < fold_count; ++f) {
    const std::size_t size = folds[f + 1] - folds[f];
    Fold fold{.pairs = std::vector<Pair>(std::min(draws_per_fold, size * draws_per_row))};
    std::size_t kept = 0;
    // It has no branch on the outcomes, which would often be mispredicted.
    for (std::size_t draw = 0, row = folds[f]; draw < fold.pairs.size(); ++draw) {
      const std::array rows{row, folds[f] + random.below(size)};
      const bool rises = outcomes[rows[0]].value < outcomes[rows[1]].value;
      const auto a = static_cast<std::uint32_t>(rows[rises]);
      const auto b = static_cast<std::uint32_t>(rows[!rises]);
      fold.pairs[kept] = {a, b, static_cast<float>(weights[a] * weights[b])};
      kept += int{!outcomes[a].censored} & int{outcomes[a].value > outcomes[b].value};
      row = row + 1 < folds[f + 1] ? row + 1 : folds[f];
    }
    fold.pairs.resize(kept);
    for (const Pair& pair : fold.pairs) fold.weight += pair.weight;
    if (kept >= fewest_fold_pairs) folds_.push_back(std::move(fold));
  }
}

std::vector<double> FoldPairs::concordances(std::span<const float> scores) const {
  std::vector<double> each;
  for (const auto& [pairs, weight] : folds_) {
    const double lead =
        std::transform_reduce(pairs.begin(), pairs.end(), 0.0, std::plus(), [&](const Pair& pair) {
          const float gap = scores[pair.higher] - scores[pair.lower];
          return double{pair.weight * static_cast<float>(int{gap > 0} - int{gap < 0})};
        });
    each.push_back(weight > 0 ? 0.5 + 0.5 * lead / weight : 0.5);
  }
  return each;
}

}  // namespace pairstream::pipeline
