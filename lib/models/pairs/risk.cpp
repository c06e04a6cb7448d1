#include "models/pairs/risk.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "adapt/logistic.hpp"

namespace pairstream::pairs {
namespace {

double total_of(const Dense& entries) {
  return std::reduce(entries.values().begin(), entries.values().end());
}

}  // namespace

Dense Risk::whitened(const Dense& raw_sum) const {
  Dense gradient = pairs.basis()->whitener().forward(raw_sum);
  restrict_to(form, gradient);
  return gradient;
}

double Risk::shifted(const Dense& weights) const {
  const Dense model = pairs.basis()->whitener().back(weights);
  double sum = 0;
  pairs.visit(form, [&](PairBlock& block) {
    block.evaluate(model, block.values);
    Dense shares = block.values;
    std::ranges::fill(shares.values(), 1.0);
    block.weigh(shares);
    for (std::size_t k = 0; k < shares.values().size(); ++k) {
      const double share = shares.values()[k];
      if (share == 0) continue;
      sum += share * loss->shifted(block.gaps().values()[k], block.values.values()[k]);
    }
  });
  return sum;
}

double Risk::stiffness() const {
  double sum = 0;
  pairs.visit(form, [&](PairBlock& block) {
    block.clear_values();
    block.differentiate(loss, Bend::step);
    block.weigh(block.curvatures);
    sum += 2 * total_of(block.curvatures);  // A pair counts for both its members.
  });
  return sum;
}

Risk::Pull Risk::first_pull() const {
  Pull pull{zero()};
  Dense weighted;
  pairs.visit(form, [&](PairBlock& block) {
    block.clear_values();
    block.differentiate(loss, Bend::step);
    weighted = block.slopes;
    block.weigh(weighted);
    block.accumulate(weighted, pull.gradient);
    pull.slope += total_of(weighted);
    pull.squared_slope += simd::dot(weighted, block.slopes);
  });
  return pull;
}

Quadratic::Quadratic(Risk risk, Dense weights, Bend bend) : risk_(std::move(risk)) {
  if (risk_.form == Form::difference && !risk_.pairs.explicit_pairs() && is_logistic(risk_.loss)) {
    logistic_.emplace(risk_.pairs);
  }
  move_to(std::move(weights), bend);
}

void Quadratic::differentiate(PairBlock& block) const {
  block.evaluate(raw_, block.values);
  block.differentiate(risk_.loss, bend_);
  block.weigh(block.curvatures);
}

void Quadratic::move_to(Dense weights, Bend bend) {
  weights_ = std::move(weights);
  raw_ = risk_.pairs.basis()->whitener().back(weights_);
  bend_ = bend;
  std::optional<PassSums> sums = logistic_ ? logistic_->move_to(raw_) : std::nullopt;
  if (!sums) sums = general_sums();
  gradient_ = risk_.whitened(sums->gradient);
  simd::add(gradient_, 2 * risk_.lambda, weights_);
  row_curvatures_ = std::move(sums->row_curvatures);
  for (double& curvature : row_curvatures_) curvature = std::max(curvature, 0.0);
  size_ = std::sqrt(sums->squared_slopes);
}

PassSums Quadratic::general_sums() {
  PassSums sums{risk_.zero(), std::vector<double>(risk_.pairs.rows().size())};
  const bool keep = risk_.pairs.count() <= most_kept_values;
  std::size_t index = 0;
  risk_.pairs.visit(risk_.form, [&](PairBlock& block) {
    differentiate(block);
    block.weigh(block.slopes);
    block.accumulate(block.slopes, sums.gradient);
    block.credit(block.curvatures, sums.row_curvatures, sums.row_curvatures);
    sums.squared_slopes += simd::dot(block.slopes, block.slopes);
    if (!keep) return;
    if (index == curvatures_.size()) curvatures_.emplace_back();
    std::swap(curvatures_[index++], block.curvatures);
  });
  return sums;
}

Dense Quadratic::hessian_times(const Dense& direction) const {
  const Dense along = risk_.pairs.basis()->whitener().back(direction);
  Dense product = risk_.whitened(logistic_ && logistic_->ready() ? logistic_->hessian_times(along)
                                                                 : general_hessian_times(along));
  simd::add(product, 2 * risk_.lambda, direction);
  return product;
}

Dense Quadratic::general_hessian_times(const Dense& direction) const {
  Dense sum = risk_.zero();
  std::size_t index = 0;
  risk_.pairs.visit(risk_.form, [&](PairBlock& block) {
    if (curvatures_.empty()) differentiate(block);
    const Dense& curvatures = curvatures_.empty() ? block.curvatures : curvatures_[index++];
    block.evaluate(direction, block.values);
    simd::multiply_entries(block.values.values(), curvatures.values());
    block.accumulate(block.values, sum);
  });
  return sum;
}

Metric Quadratic::metric(std::size_t most_rows) const {
  return {risk_.form, risk_.pairs, row_curvatures_, risk_.lambda, most_rows};
}

}  // namespace pairstream::pairs
