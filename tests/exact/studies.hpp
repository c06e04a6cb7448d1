#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "pairstream/robustness.hpp"
#include "support/holdout.hpp"

// Simulation studies, which the tests run small and the benchmark runs at full size.
namespace pairstream::testing {

inline LabelledRows labelled(const Dataset& data, std::size_t rows) {
  return {data.rows().slice(0, rows), std::span(data.outcomes).first(rows)};
}
inline LabelledRows labelled(const Dataset& data) { return labelled(data, data.size()); }

inline double wavy(Row x) { return std::sin(2 * x[0]) + 0.5 * x[0] * x[1]; }

/// Options under which the fit of `rows` rows is consistent: lambda falls and the budget grows.
inline RankerOptions consistent_options(std::size_t rows) {
  return {.budget = static_cast<std::size_t>(3 * std::sqrt(static_cast<double>(rows))),
          .gamma = 0.5,
          .regularization = 0.05,
          .regularization_decay = 0.45,
          .loss = Loss::named("log_cosh:1")};
}

inline Dataset cauchy_rows(std::size_t rows, std::uint64_t seed) {
  return autoregressive(rows, 2, 0, wavy, 0.5, seed);
}

/// The model's shifted risk less the least possible, on disjoint pairs of `fresh` Cauchy rows. The
/// noise of a pair is symmetric, so the least is that of the true difference.
template <class Model>
double excess_risk(const Model& model, const Dataset& fresh) {
  const Loss loss = consistent_options(1).loss;
  std::vector<double> scores(fresh.size());
  model.score(fresh.rows(), scores);
  double sum = 0;
  for (std::size_t i = 0; i + 1 < fresh.size(); i += 2) {
    const double u = fresh.outcomes[i] - fresh.outcomes[i + 1];
    sum += loss->shifted(u, scores[i] - scores[i + 1]) -
           loss->shifted(u, wavy(fresh[i]) - wavy(fresh[i + 1]));
  }
  return 2 * sum / static_cast<double>(fresh.size());
}

/// Flips 1% of the binary outcomes, and gives their share of the 1% most influential rows.
inline double flips_found(Dataset data, std::uint64_t seed) {
  Random random(seed);
  std::vector<bool> flipped(data.size());
  const std::size_t count = data.size() / 100;
  for (std::size_t done = 0; done < count;) {
    const std::size_t i = random.below(data.size());
    if (flipped[i]) continue;
    flipped[i] = true;
    data.outcomes[i] = 1 - data.outcomes[i];
    ++done;
  }
  const std::vector<std::size_t> top = strongest(row_influence(ExactFit(labelled(data))), count);
  return static_cast<double>(std::ranges::count_if(top, [&](auto i) { return flipped[i]; })) /
         count;
}

/// Two AR(1) sensors, and an outcome whose noise is AR(1) as well.
inline Dataset dependent_rows(std::size_t rows, double rho, std::uint64_t seed) {
  Dataset data = autoregressive(rows, 2, rho, wavy, 0, seed);
  const Dataset noise = autoregressive(rows, 1, rho, [](Row x) { return x[0]; }, 0, ~seed);
  for (std::size_t i = 0; i < rows; ++i) data.outcomes[i] += 0.7 * noise.outcomes[i];
  return data;
}

struct Coverage {
  double score = 0;
  double comparison = 0;
};

/// How often intervals from streams with rho 0.9 hold the values of a fit of `limit_rows`
/// independent rows of the same law.
inline Coverage coverage(std::size_t rows, std::size_t streams, std::size_t limit_rows,
                         const BootstrapOptions& options) {
  const RankerOptions fixed{
      .budget = 32, .gamma = 0.3, .regularization = 0.003, .scaling = Scaling{{0, 0}, {1, 1}}};
  const SolverOptions solver{.max_pairs = 64 * rows};
  const std::array a{0.5, -0.3};
  const std::array b{-0.8, 0.6};
  const ExactFit limit(labelled(dependent_rows(limit_rows, 0, 0)), fixed);
  const auto holds = [&](const Interval& interval, double value) {
    return interval.lower <= value && value <= interval.upper ? 1.0 / streams : 0;
  };
  Coverage found;
  for (std::uint64_t seed = 1; seed <= streams; ++seed) {
    const ExactFit fit(labelled(dependent_rows(rows, 0.9, seed)), fixed, solver);
    found.score += holds(bootstrap(fit, a, options), limit.score(a));
    found.comparison += holds(bootstrap(fit, a, b, options), limit.compare(a, b));
  }
  return found;
}

}  // namespace pairstream::testing
