#include "pairs/validation.hpp"

#include <cmath>
#include <limits>

namespace pairstream::pairs {
namespace {

/// All that a quadratic model of the risk needs to know about some examples.
struct FoldSums {
  Dense gradient;
  Dense moment;
  double variance = 0;
};

FoldSums sum_fold(const PairSet& pairs, Form form, const Loss& loss) {
  const Risk risk{pairs, form, loss, 0};
  FoldSums sums{risk.zero(), second_moment(*pairs.basis(), pairs.rows(), pairs.weights(), false,
                                           std::numeric_limits<std::size_t>::max())};
  pairs.visit(form, [&](PairBlock& block) {
    block.values.reset(block.gaps.rows(), block.gaps.columns());
    block.differentiate(loss, Bend::step);
    block.accumulate(block.slopes, sums.gradient);
    const std::span<const double> slopes = block.slopes.values();
    for (std::size_t k = 0; k < slopes.size(); ++k) {
      if (slopes[k] != 0) sums.variance += slopes[k] * slopes[k] / block.weights.values()[k];
    }
  });
  sums.gradient = risk.whitened(sums.gradient);
  return sums;
}

}  // namespace

std::vector<double> held_out_errors(const std::shared_ptr<const Basis>& basis,
                                    std::size_t dimension, const Examples& examples,
                                    std::span<const std::size_t> edges, Form form, const Loss& loss,
                                    std::span<const double> ridges) {
  std::vector<double> agreement(ridges.size());
  std::vector<double> size(ridges.size());
  double variance = 0;
  for (std::size_t f = 0; f + 1 < edges.size(); ++f) {
    const auto sum_over = [&](bool inside) {
      Examples part = examples;
      for (std::size_t i = 0; i < part.outcomes.size(); ++i) {
        if ((i >= edges[f] && i < edges[f + 1]) != inside) part.outcomes[i] = missing;
      }
      return sum_fold(PairSet(basis, dimension, part, rebuild_pairs / 2, f), form, loss);
    };
    const FoldSums learned = sum_over(false);
    const FoldSums held = sum_over(true);
    Spectrum parts = spectrum(learned.moment);
    const Transform turn(std::move(parts.vectors));
    const Dense pull = turn.forward(learned.gradient);
    const Dense held_pull = turn.forward(held.gradient);
    const Transform held_moment(turn.forward(held.moment));
    variance += held.variance;
    for (std::size_t r = 0; r < ridges.size(); ++r) {
      Dense step = kronecker_inverse(parts.values, 1, ridges[r]);
      simd::multiply_entries(step.values(), pull.values());
      agreement[r] += simd::dot(step, held_pull);
      size[r] += simd::dot(step, held_moment.forward(step));
    }
  }
  std::vector<double> errors;
  for (std::size_t r = 0; r < ridges.size(); ++r) {
    const double explained = agreement[r] / size[r] * agreement[r] / variance;
    errors.push_back(agreement[r] > 0 && std::isfinite(explained) ? 1 - explained : 1);
  }
  return errors;
}

bool contradicts(const Risk& risk, const Dense& weights, const Metric& metric,
                 const Examples& examples) {
  constexpr double clear_ratio = 4;
  const auto gradient_without = [&](std::size_t first) {
    Examples half = examples;
    for (std::size_t i = first; i < half.outcomes.size(); i += 2) half.outcomes[i] = missing;
    const PairSet pairs(risk.pairs.basis(), risk.pairs.rows().width(), half, rebuild_pairs / 2, 0);
    return Risk{pairs, risk.form, risk.loss, risk.lambda}.slope(weights).gradient;
  };
  const Dense odd = gradient_without(0);
  Dense sum = gradient_without(1);
  Dense gap = sum;
  simd::add(sum, 1, odd);
  simd::add(gap, -1, odd);
  return simd::dot(sum, metric.solve(sum)) > clear_ratio * simd::dot(gap, metric.solve(gap));
}

}  // namespace pairstream::pairs
