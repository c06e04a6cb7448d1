#include "pairs/risk.hpp"

#include <cmath>

namespace pairstream::pairs {

Dense Risk::whitened(const Dense& raw_sum) const {
  Dense gradient = pairs.basis()->whitener().forward(raw_sum);
  restrict_to(form, gradient);
  return gradient;
}

Risk::Slope Risk::slope(const Dense& weights) const {
  const Dense model = pairs.basis()->whitener().back(weights);
  Slope result{zero(), std::vector<double>(pairs.rows().size())};
  pairs.visit(form, [&](PairBlock& block) {
    block.evaluate(model, block.values);
    block.differentiate(loss, Bend::step);
    block.accumulate(block.slopes, result.gradient);
    block.credit(block.curvatures, result.curvatures, result.curvatures);
    result.size += simd::dot(block.slopes, block.slopes);
  });
  result.gradient = whitened(result.gradient);
  simd::add(result.gradient, 2 * lambda, weights);
  for (double& curvature : result.curvatures) curvature = std::max(curvature, 0.0);
  result.size = std::sqrt(result.size);
  return result;
}

Dense Risk::hessian_times(const Dense& weights, Bend bend, const Dense& direction) const {
  const Dense model = pairs.basis()->whitener().back(weights);
  const Dense along = pairs.basis()->whitener().back(direction);
  Dense sum = zero();
  pairs.visit(form, [&](PairBlock& block) {
    block.evaluate(model, block.values);
    block.differentiate(loss, bend);
    block.evaluate(along, block.values);
    simd::multiply_entries(block.values.values(), block.curvatures.values());
    block.accumulate(block.values, sum);
  });
  sum = whitened(sum);
  simd::add(sum, 2 * lambda, direction);
  return sum;
}

double Risk::shifted(const Dense& weights) const {
  const Dense model = pairs.basis()->whitener().back(weights);
  double sum = 0;
  pairs.visit(form, [&](PairBlock& block) {
    block.evaluate(model, block.values);
    for (std::size_t k = 0; k < block.weights.values().size(); ++k) {
      const double weight = block.weights.values()[k];
      if (weight == 0) continue;
      sum += weight * loss->shifted(block.gaps.values()[k], block.values.values()[k]);
    }
  });
  return sum;
}

Metric Risk::metric(const Slope& at, std::size_t most_rows) const {
  return {form, *pairs.basis(), pairs.rows(), at.curvatures, lambda, most_rows};
}

}  // namespace pairstream::pairs
