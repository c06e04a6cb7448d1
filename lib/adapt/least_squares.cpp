#include "adapt/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "simd/cholesky.hpp"

namespace pairstream {
namespace {

simd::Floats weighted_mean(const simd::Matrix& rows, std::span<const double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  simd::Floats mean(rows.columns());
  if (total > 0) {
    simd::Floats shares(weights.size());
    std::ranges::transform(weights, shares.begin(), [&](double w) { return w / total; });
    simd::add_rows(rows, shares, mean);
  }
  return mean;
}

simd::Floats roots_of(std::span<const double> weights) {
  simd::Floats roots(weights.size());
  std::ranges::transform(weights, roots.begin(), [](double w) { return std::sqrt(w); });
  return roots;
}

}  // namespace

simd::Floats centre_and_weigh(simd::Matrix& rows, std::span<const double> weights) {
  simd::Floats mean = weighted_mean(rows, weights);
  simd::shift_and_scale(rows, mean, roots_of(weights), rows);
  return mean;
}

Scatter::Scatter(const simd::Matrix& rows, std::span<const double> weights)
    : mean(weighted_mean(rows, weights)), gram(rows.columns(), rows.columns()) {
  // A few rows at a time, which stay in the cache, where a copy of them all would not.
  constexpr std::size_t band_rows = 96;
  const simd::Floats roots = roots_of(weights);
  simd::Matrix band(std::min(band_rows, rows.rows()), rows.columns());
  for (std::size_t first = 0; first < rows.rows(); first += band_rows) {
    const std::size_t count = std::min(band_rows, rows.rows() - first);
    simd::shift_and_scale(rows.block(first, count), mean, std::span(roots).subspan(first), band);
    simd::add_gram(band.block(0, count), gram);
  }
}

simd::Floats covariation(const simd::Matrix& rows, std::span<const float> targets,
                         std::span<const double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  const double sum = std::transform_reduce(weights.begin(), weights.end(), targets.begin(), 0.0);
  const double mean = total > 0 ? sum / total : 0;
  simd::Floats factors(weights.size());
  std::ranges::transform(weights, targets, factors.begin(),
                         [&](double weight, float target) { return weight * (target - mean); });
  simd::Floats products(rows.columns());
  simd::add_rows(rows, factors, products);
  return products;
}

simd::Floats project(const simd::Matrix& features, std::span<const float> targets, double ridge) {
  const std::vector equal(features.rows(), 1.0);
  simd::Floats weights = covariation(features, targets, equal);
  simd::Cholesky(Scatter(features, equal).gram, static_cast<float>(ridge * features.rows()))
      .solve(weights);
  return weights;
}

}  // namespace pairstream
