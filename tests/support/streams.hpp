#pragma once

#include <boost/random/cauchy_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <string>

#include "core/random.hpp"
#include "support/concordance.hpp"
#include "support/dataset.hpp"

// Streams whose true order is known, for judging a ranker.
namespace pairstream::testing {

/// AR(1) sensors of unit variance, with the outcome `truth(row)` plus `noise` times Cauchy noise.
template <class Truth>
Dataset autoregressive(std::size_t rows, std::size_t sensors, double rho, Truth truth, double noise,
                       std::uint64_t seed) {
  Random random(seed);
  boost::random::normal_distribution<> normal;
  boost::random::cauchy_distribution<> cauchy;
  Dataset data;
  std::vector<double> row;
  for (std::size_t j = 0; j < sensors; ++j) {
    data.columns.push_back("x" + std::to_string(j + 1));
    row.push_back(normal(random));
  }
  for (std::size_t i = 0; i < rows; ++i) {
    for (double& x : row) x = rho * x + std::sqrt(1 - rho * rho) * normal(random);
    data.readings.insert(data.readings.end(), row.begin(), row.end());
    data.outcomes.push_back(truth(Row(row)) + noise * cauchy(random));
  }
  return data;
}

/// A target that no linear model orders well. It needs four sensors.
inline double curved(Row x) { return std::sin(2 * x[0]) + x[1] * x[2] + 0.5 * x[3]; }

template <class Model>
double concordance(const Model& model, Rows rows, std::span<const double> outcomes) {
  std::vector<double> scores(rows.size());
  model.score(rows, scores);
  return concordance(scores, outcomes);
}

template <class Model>
double concordance(const Model& model, const Dataset& data) {
  return concordance(model, data.rows(), data.outcomes);
}

}  // namespace pairstream::testing
