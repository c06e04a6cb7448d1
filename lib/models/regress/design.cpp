#include "models/regress/design.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "adapt/least_squares.hpp"

namespace pairstream::regress {

std::vector<double> shares_of(std::span<const double> weights) {
  // Every weight is kept above zero, since later steps divide by its root.
  constexpr double least_share = 1e-20;
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<double> shares(weights.size());
  std::ranges::transform(weights, shares.begin(),
                         [&](double weight) { return std::max(least_share, weight / total); });
  return shares;
}

Design::Design(SupportSet chosen, Rows inputs, std::span<const double> row_weights)
    : support(std::move(chosen)),
      whitener(simd::transposed(support.radial_whitener())),
      features(support.features(inputs)),
      shares(shares_of(row_weights)),
      roots(simd::padded(shares.size())),
      total(std::reduce(row_weights.begin(), row_weights.end())) {
  mean_features = centre_and_weigh(features, shares);
  simd::times_upper(features, features.rows(), whitener);
  std::ranges::transform(shares, roots.begin(), [](double share) { return std::sqrt(share); });
}

void Design::weigh(std::span<float> values) const {
  std::ranges::transform(values.first(size()), roots, values.begin(), std::multiplies());
  std::ranges::fill(values.subspan(size()), 0.F);
}

}  // namespace pairstream::regress
