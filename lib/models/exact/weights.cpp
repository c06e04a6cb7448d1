#include "models/exact/weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "adapt/model_options.hpp"
#include "core/checks.hpp"

namespace pairstream::exact {
namespace {

/// A lighter row counts for nothing, and its products would be slow subnormals.
constexpr double negligible_weight = 1e-100;

}  // namespace

std::vector<double> checked_weights(std::span<const double> weights,
                                    std::span<const double> outcomes) {
  if (!weights.empty()) check_count("weights", weights.size(), outcomes.size());
  std::vector<double> scaled(outcomes.size());
  double largest = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    if (!std::isfinite(weight) || weight < 0) {
      throw InvalidInput(fmt::format(
          "the weight at index {} is {} but must be finite and not negative", i, weight));
    }
    if (!std::isnan(outcomes[i])) scaled[i] = weight;
    largest = std::max(largest, scaled[i]);
  }
  if (largest == 0) throw InvalidInput("no row has both an outcome and a positive weight");
  for (double& weight : scaled) weight /= largest;
  return scaled;
}

pairs::Examples checked_examples(const LabelledRows& data, std::size_t dimension) {
  check_rows(data.rows, dimension);
  check_outcomes(data.outcomes, data.rows.size());
  std::vector<Row> rows(data.rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = data.rows[i];
  return {std::move(rows),
          {data.outcomes.begin(), data.outcomes.end()},
          checked_weights(data.weights, data.outcomes)};
}

void fade(std::span<double> weights, std::span<const double> outcomes,
          std::optional<double> half_life) {
  if (!half_life) return;
  const double rate = std::exp2(-1 / *half_life);
  double factor = 1;
  bool begun = false;
  for (std::size_t i = weights.size(); i-- > 0;) {
    begun |= weights[i] > 0;
    weights[i] *= factor;
    if (begun && !std::isnan(outcomes[i])) factor = factor > negligible_weight ? factor * rate : 0;
  }
}

}  // namespace pairstream::exact
