#pragma once

#include <span>
#include <vector>

#include "models/rank/interpolate.hpp"

namespace pairstream::pipeline {

/// Isotonic regression: replaces the values at 0, 1, 2... by a curve that never falls. Neighbours
/// that are out of order are pooled, and the curve is linear between the pools' centres, so it has
/// no flat steps. Requires: positive weights.
inline void make_rising(std::span<double> values, std::span<const double> weights) {
  std::vector<double> places;
  std::vector<double> means;
  std::vector<double> totals;
  for (std::size_t k = 0; k < values.size(); ++k) {
    auto place = static_cast<double>(k);
    double mean = values[k];
    double total = weights[k];
    for (; !means.empty() && means.back() >= mean; means.pop_back()) {
      total += totals.back();
      mean += (means.back() - mean) * (totals.back() / total);
      place += (places.back() - place) * (totals.back() / total);
      totals.pop_back();
      places.pop_back();
    }
    places.push_back(place);
    means.push_back(mean);
    totals.push_back(total);
  }
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = interpolate(places, means, static_cast<double>(k));
  }
}

}  // namespace pairstream::pipeline
