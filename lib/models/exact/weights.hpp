#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "models/pairs/pair_set.hpp"
#include "pairstream/exact_fit.hpp"

namespace pairstream::exact {

/// One weight for each outcome, the largest being 1 and that of a missing outcome 0.
/// Throws InvalidInput for a weight that is negative or not finite, or if all would be 0.
[[nodiscard]] std::vector<double> checked_weights(std::span<const double> weights,
                                                  std::span<const double> outcomes);
/// Borrows the rows of `data`, which must be this wide. Throws InvalidInput with the cause.
[[nodiscard]] pairs::Examples checked_examples(const LabelledRows& data, std::size_t dimension);

/// Halves the weight of a row for every `half_life` rows with an outcome that follow it.
void fade(std::span<double> weights, std::span<const double> outcomes,
          std::optional<double> half_life);

/// Calls draw(i) in order, as many times in all as there are positive weights, and for each i in
/// proportion to its weight. It is how a weighted sample is shown to what takes only a stream.
template <class Draw>
void for_each_draw(std::span<const double> weights, Draw draw) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const auto count = std::ranges::count_if(weights, [](double weight) { return weight > 0; });
  double credit = 0.5;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    credit += weights[i] * (static_cast<double>(count) / total);
    const auto draws = static_cast<std::size_t>(credit);
    credit -= static_cast<double>(draws);
    for (std::size_t k = 0; k < draws; ++k) draw(i);
  }
}

}  // namespace pairstream::exact
