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
  for (std::vector<double>* each : {&places, &means, &totals}) each->reserve(values.size());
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
  for (std::size_t k = 0, low = 0; k < values.size(); ++k) {
    while (low + 2 < places.size() && places[low + 1] <= static_cast<double>(k)) ++low;
    const std::size_t ends = std::min<std::size_t>(places.size(), 2);
    values[k] = interpolate({&places[low], ends}, {&means[low], ends}, static_cast<double>(k));
  }
}

}  // namespace pairstream::pipeline
