#pragma once

#include <algorithm>
#include <array>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "pairstream/conditional_embedding.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/simulate.hpp"
#include "support/dataset.hpp"

// Streams whose transition law is known, and the measures of how well it was learned.
namespace pairstream::testing {

inline double gaussian(Random& random) { return boost::random::normal_distribution<>()(random); }

inline double predicted(const Regressor& regressor, Row input) {
  double value = 0;
  regressor.predict(input, std::span(&value, 1));
  return value;
}

/// A Markov chain on the states 0, 1, ...; row i holds the probabilities of leaving state i.
struct Chain {
  /// Uneven probabilities, a few of them near zero.
  static Chain random(std::size_t states, Random& random) {
    Chain chain{std::vector(states, std::vector<double>(states))};
    for (std::vector<double>& row : chain.rows) {
      double total = 0;
      for (double& odds : row) total += odds = -std::log(1 - random.uniform());
      for (double& odds : row) odds /= total;
    }
    return chain;
  }

  [[nodiscard]] std::vector<double> path(std::size_t steps, Random& random) const {
    std::vector<double> states{static_cast<double>(random.below(rows.size()))};
    while (states.size() <= steps) {
      const std::vector<double>& odds = rows[static_cast<std::size_t>(states.back())];
      states.push_back(boost::random::discrete_distribution<>(odds)(random));
    }
    return states;
  }

  /// The largest error of `estimate(from, to)`.
  template <class Estimate>
  [[nodiscard]] double worst_error(Estimate estimate) const {
    double worst = 0;
    for (std::size_t from = 0; from < rows.size(); ++from) {
      for (std::size_t to = 0; to < rows.size(); ++to) {
        const double error = std::abs(estimate(from, to) - rows[from][to]);
        if (!(error <= worst)) worst = error;
      }
    }
    return worst;
  }

  std::vector<std::vector<double>> rows;
};

inline ConditionalEmbedding embed_path(std::span<const double> path,
                                       const ConditionalEmbeddingOptions& options = {}) {
  ConditionalEmbedding embedding(1, 1, options);
  embedding.update(Rows(path.first(path.size() - 1), 1), Rows(path.subspan(1), 1));
  return embedding;
}

inline double transition(const ConditionalEmbedding& embedding, double from, double to) {
  return embedding.probability(Row(&from, 1), [to](Row next) { return next[0] == to; });
}

/// x(t) = step(x(t - 1), x(t - 2)) + noise times a Gaussian draw.
struct Autoregression {
  const char* name;
  double (*step)(double last, double before);
  double noise;

  [[nodiscard]] std::vector<double> path(std::size_t rows, std::uint64_t seed) const {
    Random random(seed);
    std::vector<double> values{0, 0};
    while (values.size() < rows) {
      values.push_back(step(values.back(), values[values.size() - 2]) + noise * gaussian(random));
    }
    return values;
  }
};

inline constexpr std::array autoregressions{
    Autoregression{"2 sin(1.5 x)", [](double x, double) { return 2 * std::sin(1.5 * x); }, 0.3},
    Autoregression{"0.5 x + 2 cos(2 x)",
                   [](double x, double) { return x / 2 + 2 * std::cos(2 * x); }, 0.1},
    Autoregression{"threshold", [](double x, double) { return x > 0 ? 1 - 0.9 * x : 1 + 0.6 * x; },
                   0.5},
    Autoregression{
        "second order",
        [](double x, double w) { return 1.5 * std::sin(x) * std::cos(w) - 0.5 * w + 0.3; }, 0.3},
};

struct ForecastQuality {
  double excess = 0;      ///< Mean squared error over that of the true step, less 1.
  double over_noise = 0;  ///< Mean squared error over the noise's variance, less 1.
  double coverage = 0;
};

/// Over the second half of one path.
inline ForecastQuality forecast_quality(const Autoregression& process, std::size_t rows,
                                        std::uint64_t seed, const ForecasterOptions& options = {}) {
  const std::vector<double> path = process.path(rows, seed);
  Forecaster forecaster(1, options);
  double squares = 0;
  double least_squares = 0;
  double covered = 0;
  for (std::size_t t = 0; t < rows; ++t) {
    const Forecast forecast = forecaster.update(Row(&path[t], 1));
    if (t < rows / 2) continue;
    squares += std::pow(forecast.value[0] - path[t], 2);
    least_squares += std::pow(process.step(path[t - 1], path[t - 2]) - path[t], 2);
    covered += forecast.lower[0] <= path[t] && path[t] <= forecast.upper[0] ? 1 : 0;
  }
  const auto half = std::ceil(static_cast<double>(rows) / 2);
  return {squares / least_squares - 1, squares / half / std::pow(process.noise, 2) - 1,
          covered / half};
}

/// The regression that `excess_risks` learns, under noise of this deviation.
inline double response(double x) { return std::sin(2 * x) + x / 2; }
inline constexpr double response_noise = 0.5;

/// After each of `sizes` rows of one path of a simulated process: the risk under that path's own
/// limit, less its minimum. The limit is stood in for by rows from far along the same path.
inline std::vector<double> excess_risks(const std::string& process, std::uint64_t seed,
                                        std::span<const std::size_t> sizes) {
  constexpr std::size_t limit_rows = 2000;
  Simulator inputs({.process = process, .sensors = 1, .seed = seed});
  Simulator ahead = inputs;
  for (std::size_t i = 0; i < 10 * sizes.back(); ++i) ahead.next();
  std::vector<double> limit(limit_rows);
  for (double& x : limit) x = ahead.next().readings[0];

  Random random(~seed);
  Regressor regressor(1);
  std::vector<double> risks;
  for (const std::size_t size : sizes) {
    while (regressor.summary().learned < size) {
      const Row x = inputs.next().readings;
      regressor.update(x, std::array{response(x[0]) + response_noise * gaussian(random)});
    }
    double sum = 0;
    for (const double x : limit) sum += std::pow(predicted(regressor, Row(&x, 1)) - response(x), 2);
    risks.push_back(sum / limit_rows);
  }
  return risks;
}

/// Forecasts a real stream, with each of its keys as a stream of its own.
inline ForecasterSummary forecast_dataset(const Dataset& data,
                                          const ForecasterOptions& options = {}) {
  Forecaster forecaster(data.width(), options);
  for (std::size_t i = 0; i < data.size(); ++i) {
    forecaster.update(data[i], data.keys.empty() ? std::string_view() : data.keys[i]);
  }
  return forecaster.summary();
}

}  // namespace pairstream::testing
