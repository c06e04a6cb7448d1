#include "pipeline/answer/validation.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "adapt/least_squares.hpp"

namespace pairstream::pipeline {
namespace {

/// Pairs are drawn this often in each fold, and those whose order is unknown are dropped.
constexpr std::size_t draws_per_fold = 4096;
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
  for (std::size_t f = 0; f < fold_count; ++f) {
    const std::size_t size = folds[f + 1] - folds[f];
    std::vector<Pair> pairs;
    for (std::size_t draw = 0; draw < std::min(draws_per_fold, size * size); ++draw) {
      auto a = static_cast<std::uint32_t>(folds[f] + draw % size);
      auto b = static_cast<std::uint32_t>(folds[f] + random.below(size));
      if (sample.outcome(a).value < sample.outcome(b).value) std::swap(a, b);
      if (sample.outcome(a).censored || sample.outcome(a).value == sample.outcome(b).value)
        continue;
      pairs.push_back({a, b, static_cast<float>(sample.weight(a) * sample.weight(b))});
    }
    if (pairs.size() >= fewest_fold_pairs) folds_.push_back(std::move(pairs));
  }
}

std::vector<double> FoldPairs::concordances(std::span<const float> scores) const {
  std::vector<double> each;
  for (const std::vector<Pair>& pairs : folds_) {
    double lead = 0;
    double total = 0;
    for (const auto& [higher, lower, weight] : pairs) {
      const int sign = int{scores[higher] > scores[lower]} - int{scores[higher] < scores[lower]};
      lead += weight * static_cast<float>(sign);
      total += weight;
    }
    each.push_back(total > 0 ? 0.5 + 0.5 * lead / total : 0.5);
  }
  return each;
}

}  // namespace pairstream::pipeline
