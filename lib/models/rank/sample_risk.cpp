#include "models/rank/sample_risk.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "adapt/least_squares.hpp"
#include "adapt/line_search.hpp"

namespace pairstream {
namespace {

/// Small samples get more partners per example, within about this many pairs in all.
constexpr std::size_t pair_allowance = 4096;
/// The start is the model so far, and online steps follow, so a rough minimum is enough.
constexpr int most_newton_steps = 5;
constexpr double newton_tolerance = 0.1;

std::size_t run_length(std::size_t examples, bool explicit_pairs) {
  if (explicit_pairs) return simd::partner_lanes;
  return std::min(simd::padded(std::max<std::size_t>(pair_allowance / examples, 1)),
                  PairTable::max_partners);
}

}  // namespace

SampleRisk::SampleRisk(const Sample& sample, bool explicit_pairs, simd::Matrix features, Loss loss,
                       Random& random)
    : features_(std::move(features)),
      loss_(std::move(loss)),
      run_(run_length(sample.size(), explicit_pairs)),
      entry_(sample.size()),
      partners_(sample.size()),
      table_(sample.size() + 2 * run_),
      slopes_(sample.size()),
      curvatures_(sample.size()) {
  // Assigning the examples to runs in turn spreads each run over the whole stream.
  const std::size_t runs = (sample.size() + run_ - 1) / run_;
  std::vector<std::size_t> deal(runs);
  std::iota(deal.begin(), deal.end(), 0);
  std::vector<double> run_weight(runs + 1);
  const std::size_t origin = runs * run_;
  table_.set(origin, 0, 0.0, run_weight[runs] = 1);
  // Weights of about 1 keep their products well within a float.
  const double unit = sample.total() / static_cast<double>(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::size_t turn = i % runs;
    std::swap(deal[turn], deal[turn + random.below(runs - turn)]);
    entry_[i] = deal[turn] * run_ + i / runs;
    partners_[i] = explicit_pairs ? origin : random.below(runs) * run_;
    table_.set(entry_[i], 0, sample.outcome(i), sample.weight(i) / unit);
    run_weight[deal[turn]] += sample.weight(i) / unit;
  }
  for (std::size_t i = 0; i < sample.size(); ++i) {
    total_weight_ += sample.weight(i) / unit * run_weight[partners_[i] / run_];
  }
}

void SampleRisk::differentiate(std::span<const float> scores) {
  table_.clear_derivatives();
  for (std::size_t i = 0; i < entry_.size(); ++i) table_.scores()[entry_[i]] = scores[i];
  for (std::size_t i = 0; i < entry_.size(); ++i)
    table_.pair(loss_, {entry_[i], partners_[i], run_});
  const double share = 1 / total_weight_;
  for (std::size_t i = 0; i < entry_.size(); ++i) {
    slopes_[i] = static_cast<float>(table_.slopes()[entry_[i]] * share);
    curvatures_[i] = table_.curvatures()[entry_[i]] * share;
  }
}

double SampleRisk::stiffness() {
  differentiate(simd::Floats(entry_.size()));
  return std::accumulate(curvatures_.begin(), curvatures_.end(), 0.0);
}

// The exact Hessian sums (a - b)(a - b)' over pairs. Treating a pair's members as independent
// turns that into one weighted scatter of the rows, which differs in little more than the score's
// own direction, where the line search makes up for it.
SampleRisk::Hessian SampleRisk::hessian(double lambda) const {
  Scatter scatter(features_, curvatures_);
  return {simd::Cholesky(std::move(scatter.gram), static_cast<float>(2 * lambda)),
          std::move(scatter.mean)};
}

simd::Floats SampleRisk::scores(std::span<const float> weights) const {
  simd::Floats all(entry_.size());
  simd::dot_rows(features_, weights, all);
  return all;
}

SampleRisk::Hessian SampleRisk::hessian(std::span<const float> weights, double lambda) {
  differentiate(scores(weights));
  return hessian(lambda);
}

SampleRisk::Hessian SampleRisk::minimise(std::span<float> weights, double lambda) {
  return descend(weights, lambda, hessian(weights, lambda));
}

// The start is a ridge regression on `near`, weighted by its curvatures. The matrix of that
// regression is the Hessian there, so one factor serves for it and for the first steps.
SampleRisk::Hessian SampleRisk::minimise_from(std::span<const float> near, simd::Floats& weights,
                                              double lambda) {
  differentiate(near);
  Hessian curvature = hessian(lambda);
  weights = covariation(features_, near, curvatures_);
  curvature.factor.solve(weights);
  differentiate(scores(weights));
  return descend(weights, lambda, std::move(curvature));
}

SampleRisk::Hessian SampleRisk::descend(std::span<float> weights, double lambda,
                                        Hessian curvature) {
  simd::Floats present = scores(weights);
  simd::Floats trial(entry_.size());
  simd::Floats gradient(weights.size());
  for (int iteration = 0; iteration < most_newton_steps; ++iteration) {
    // A Hessian costs several gradients, and serves for two steps nearly as well as for one.
    if (iteration > 0 && iteration % 2 == 0) curvature = hessian(lambda);
    std::ranges::transform(weights, gradient.begin(), [&](float w) { return 2 * lambda * w; });
    simd::add_rows(features_, slopes_, gradient);
    simd::Floats step = gradient;
    curvature.factor.solve(step);
    const double descent = simd::dot(gradient, step);
    if (!(descent > 0)) break;

    const simd::Floats moves = scores(step);
    const double along = simd::dot(weights, step);
    const double length = simd::dot(step, step);
    const double share = step_share(descent, [&](double tried) {
      for (std::size_t i = 0; i < trial.size(); ++i) trial[i] = present[i] - tried * moves[i];
      differentiate(trial);
      return 2 * lambda * (tried * length - along) -
             std::inner_product(moves.begin(), moves.end(), slopes_.begin(), 0.0);
    });
    if (share == 0) break;
    std::swap(present, trial);
    for (std::size_t k = 0; k < weights.size(); ++k) weights[k] -= share * step[k];
    if (descent < newton_tolerance * lambda * simd::dot(weights, weights)) break;
  }
  return curvature;
}

}  // namespace pairstream
