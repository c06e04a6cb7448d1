#include "models/pairs/logistic_sums.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "simd/logistic_rows.hpp"

namespace pairstream::pairs {
namespace {

/// Within this, any ratio of two odds is a normal double.
constexpr double largest_log_odds = 300;

}  // namespace

LogisticSums::LogisticSums(const PairSet& pairs)
    : pairs_(&pairs), ascending_(pairs.rows().size()), odds_(ascending_.size()) {
  std::iota(ascending_.begin(), ascending_.end(), 0);
  const std::span<const double> outcomes = pairs.outcomes();
  for (std::size_t group = 0; group < pairs.groups(); ++group) {
    const auto [first, size] = pairs.group_rows(group);
    std::ranges::sort(std::span(ascending_).subspan(first, size), {},
                      [&](std::size_t i) { return std::pair(outcomes[i], i); });
  }
}

template <class OddsOf, class Add>
PassSums LogisticSums::sum(const Dense& model, OddsOf odds_of, Add add) const {
  PassSums pass{Dense(1, model.columns()), std::vector<double>(odds_.size())};
  std::vector<double> by_row;
  Dense table;
  pairs_->visit_groups([&](std::span<const Side> sides) {
    const std::size_t first = sides.front().first;
    by_row.resize(sides.back().first + sides.back().size() - first);
    const auto part_of = [&](const Side& side) {
      return std::span(by_row).subspan(side.first - first);
    };
    for (const Side& side : sides) simd::dot_rows(side.features, model[0], part_of(side));

    table.reset(6, by_row.size());
    const auto [odds, outcomes, weights, scores, sums, curvatures] =
        std::array{table[0], table[1], table[2], table[3], table[4], table[5]};
    // One order of a pair stands for both, and its two members share that factor.
    const double root_factor = std::sqrt(2 / pairs_->partner_share(by_row.size()));
    const std::span order = std::span(ascending_).subspan(first, by_row.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
      scores[k] = by_row[order[k] - first];
      odds[k] = odds_of(order[k], scores[k]);
      outcomes[k] = pairs_->outcomes()[order[k]];
      weights[k] = root_factor * pairs_->weights()[order[k]];
    }
    add({order.size(), odds.data(), outcomes.data(), weights.data(), scores.data(), sums.data(),
         curvatures.data()});
    for (std::size_t k = 0; k < order.size(); ++k) {
      by_row[order[k] - first] = sums[k];
      pass.row_curvatures[order[k]] = curvatures[k];
    }
    for (const Side& side : sides) simd::add_rows(side.features, part_of(side), pass.gradient[0]);
  });
  return pass;
}

std::optional<PassSums> LogisticSums::move_to(const Dense& weights) {
  bool in_range = true;
  double squares = 0;
  PassSums pass = sum(
      weights,
      [&](std::size_t i, double score) {
        in_range &= std::abs(score) < largest_log_odds;
        return odds_[i] = in_range ? std::exp(score) : 1;
      },
      [&](const simd::OddsRows& rows) { squares += simd::add_logistic_slopes(rows); });
  ready_ = in_range;
  if (!in_range) return {};
  pass.squared_slopes = squares;
  return pass;
}

Dense LogisticSums::hessian_times(const Dense& direction) const {
  const auto kept_odds = [&](std::size_t i, double /*move*/) { return odds_[i]; };
  return sum(direction, kept_odds, simd::add_logistic_bends).gradient;
}

}  // namespace pairstream::pairs
