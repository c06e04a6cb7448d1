#include "adapt/relevance.hpp"

#include <cmath>
#include <utility>

namespace pairstream {

std::vector<float> relevance(const Scaler& scaler, std::vector<double> sensitivity,
                             double evidence) {
  // The power of the squared slope. At 0.5 noise columns fade slowly, and at 1 useful ones are
  // lost.
  constexpr double sharpness = 0.7;
  // Every column keeps some weight, so that one that starts to matter can be noticed.
  constexpr double least_share = 0.03;
  constexpr double evidence_per_column = 8;

  std::vector<double> shares = std::move(sensitivity);
  const std::span<const double> is_live = scaler.inverse_scale();
  const auto live = static_cast<double>(scaler.live_columns());
  double total = 0;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    shares[k] = is_live[k] > 0 ? std::pow(shares[k], sharpness) : 0;
    total += shares[k];
  }
  const double trust = (1 - least_share) * evidence / (evidence + evidence_per_column * live);
  std::vector<float> stretch(shares.size(), 1);
  for (std::size_t k = 0; k < shares.size() && std::isnormal(total); ++k) {
    if (is_live[k] > 0) stretch[k] = std::sqrt(1 - trust + trust * live * shares[k] / total);
  }
  return stretch;
}

}  // namespace pairstream
