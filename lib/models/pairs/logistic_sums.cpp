#include "models/pairs/logistic_sums.hpp"

#include <algorithm>
#include <cmath>

#include "simd/logistic_block.hpp"

namespace pairstream::pairs {
namespace {

/// Within this, any ratio of two odds is a normal double.
constexpr double largest_log_odds = 300;

/// One pass. Each group's rows are scored by `model` once, however many blocks they are in.
/// `prepare(index, scores)` returns a side's odds, and `add` is the kernel for a block.
template <class Prepare, class Add>
PassSums sum_by_rows(const PairSet& pairs, const Dense& model, Prepare prepare, Add add) {
  PassSums pass{Dense(1, model.columns())};
  pass.row_curvatures.reserve(pairs.rows().size());
  std::size_t index = 0;
  Dense scores;
  Dense sums;
  Dense curvatures;
  std::vector<simd::OddsRows> rows;
  pairs.visit_groups([&](std::span<const Side> sides) {
    for (Dense* each : {&scores, &sums, &curvatures}) each->reset(sides.size(), sides[0].size());
    rows.clear();
    for (std::size_t k = 0; k < sides.size(); ++k) {
      simd::dot_rows(sides[k].features, model[0], scores[k]);
      rows.push_back({sides[k].size(), prepare(index++, scores[k]), sides[k].outcomes.data(),
                      sides[k].weights.data(), scores[k].data(), sums[k].data(),
                      curvatures[k].data()});
    }
    pairs.visit_blocks(sides, [&](std::size_t left, std::size_t right, double factor) {
      add(rows[left], rows[right], factor);
    });
    for (std::size_t k = 0; k < sides.size(); ++k) {
      simd::add_rows(sides[k].features, sums[k], pass.gradient[0]);
      const std::span own = curvatures[k].first(sides[k].size());
      pass.row_curvatures.insert(pass.row_curvatures.end(), own.begin(), own.end());
    }
  });
  return pass;
}

}  // namespace

std::optional<PassSums> LogisticSums::move_to(const PairSet& pairs, const Dense& weights) {
  bool in_range = true;
  double squares = 0;
  PassSums pass = sum_by_rows(
      pairs, weights,
      [&](std::size_t index, std::span<const double> scores) {
        if (index == odds_.size()) odds_.emplace_back(scores.size());
        std::ranges::transform(scores, odds_[index].begin(), [&](double score) {
          in_range &= std::abs(score) < largest_log_odds;
          return in_range ? std::exp(score) : 1;
        });
        return odds_[index].data();
      },
      [&](const auto&... block) { squares += simd::add_logistic_slopes(block...); });
  if (!in_range) return {};
  pass.squared_slopes = squares;
  return pass;
}

Dense LogisticSums::hessian_times(const PairSet& pairs, const Dense& direction) const {
  const auto kept = [&](std::size_t index, auto /*moves*/) { return odds_[index].data(); };
  return sum_by_rows(pairs, direction, kept, simd::add_logistic_bends).gradient;
}

}  // namespace pairstream::pairs
