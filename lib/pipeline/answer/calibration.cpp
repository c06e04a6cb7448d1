#include "pipeline/answer/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "pipeline/answer/isotonic.hpp"

namespace pairstream::pipeline {
namespace {

/// A prior: each point starts with this many rows at the overall rate, so none is exactly 0 or 1.
constexpr double prior_rows = 0.01;
constexpr std::uint64_t tables_per_doubling = 96;
constexpr std::uint64_t fewest_between_tables = 32;
constexpr std::uint64_t most_between_tables = 4096;
/// The curve's shape uses about `remembered_share` of the outcomes so far, and its level uses
/// `recent_share` of those.
constexpr double remembered_share = 0.5;
constexpr double recent_share = 0.1;
constexpr double shortest_recent = 400;
/// The precisions of the priors that the level and the slope are unchanged.
constexpr double level_prior = 10;
constexpr double slope_prior = 50;
constexpr double chance_evidence = 1;
constexpr int newton_steps = 2;
constexpr double widest_odds = 20;

/// From 0 to `last`. The points are denser at both ends, where a rare outcome needs the resolution.
double point_of(double rank, std::size_t last) {
  const double middle = static_cast<double>(last) / 2;
  const double tail = 2 * std::min(rank, 1 - rank);
  return middle + std::copysign(middle - middle * (tail > 0 ? std::sqrt(tail) : 0), rank - 0.5);
}

}  // namespace

void Calibration::learn(double rank, Outcome outcome) {
  if (std::isnan(levels_[1]) && !outcome.censored && outcome.value != levels_[0]) {
    levels_[std::isnan(levels_[0]) ? 0 : 1] = outcome.value;
  }
  // By arithmetic, since a branch on the outcome would often be mispredicted.
  const int second = static_cast<int>(outcome.value == levels_[1]);
  if (outcome.censored || second + static_cast<int>(outcome.value == levels_[0]) == 0) {
    ++others_;
  } else {
    const int point = static_cast<int>(2 * point_of(rank, points - 1) + 1) / 2;
    ++counts_[second][point];
    ++recent_[second][point];
  }
  if (++outcomes_ - tabulated_ >=
      std::clamp(tabulated_ / tables_per_doubling, fewest_between_tables, most_between_tables)) {
    tabulate();
  }
}

void Calibration::tabulate() {
  const auto fresh = static_cast<double>(outcomes_ - std::exchange(tabulated_, outcomes_));
  ready_ = !std::isnan(levels_[1]) && others_ <= outcomes_ / 10;
  if (!ready_) return;
  const auto& higher = counts_[levels_[1] > levels_[0] ? 1 : 0];
  std::array<double, points> weights{};
  std::ranges::transform(counts_[0], counts_[1], weights.begin(), std::plus());
  const double rate = (std::accumulate(higher.begin(), higher.end(), 0.0) + 0.5) /
                      (std::accumulate(weights.begin(), weights.end(), 0.0) + 1);
  for (std::size_t k = 0; k < points; ++k) {
    weights[k] += prior_rows;
    curve_[k] = (higher[k] + prior_rows * rate) / weights[k];
  }
  make_rising(curve_, weights);

  follow_recent(levels_[1] > levels_[0] ? 1 : 0);

  const auto fade = [&](Counts& counts, double memory) {
    const double kept = std::exp(-fresh / memory);
    for (auto& each : counts) {
      for (double& count : each) count = count > 1e-9 ? count * kept : 0;
    }
  };
  const double memory = std::min(static_cast<double>(outcomes_) * remembered_share, memory_);
  fade(counts_, memory);
  fade(recent_, std::max(memory * recent_share, shortest_recent));
}

// A logistic regression of the recent outcomes on the curve's log-odds, shrunk towards no change.
void Calibration::follow_recent(std::size_t higher) {
  std::array<double, points> odds{};
  std::ranges::transform(curve_, odds.begin(), [](double p) {
    return std::clamp(std::log(p / (1 - p)), -widest_odds, widest_odds);
  });
  double level = 0;
  double slope = 1;
  const auto bend = [&](std::size_t k) { return 1 / (1 + std::exp(-level - slope * odds[k])); };
  std::array<double, 3> hessian{};
  for (int step = 0; step < newton_steps; ++step) {
    std::array<double, 2> gradient{level_prior * level, slope_prior * (slope - 1)};
    hessian = {level_prior, 0, slope_prior};
    for (std::size_t k = 0; k < points; ++k) {
      const double p = step == 0 ? curve_[k] : bend(k);
      const double rows = recent_[0][k] + recent_[1][k];
      const double excess = rows * p - recent_[higher][k];
      const double variance = rows * p * (1 - p);
      gradient = {gradient[0] + excess, gradient[1] + excess * odds[k]};
      hessian = {hessian[0] + variance, hessian[1] + variance * odds[k],
                 hessian[2] + variance * odds[k] * odds[k]};
    }
    const double determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
    level -=
        std::clamp((hessian[2] * gradient[0] - hessian[1] * gradient[1]) / determinant, -1.0, 1.0);
    slope -=
        std::clamp((hessian[0] * gradient[1] - hessian[1] * gradient[0]) / determinant, -0.4, 0.4);
  }
  // Shrink the change by the part that chance would explain.
  const double tilt = slope - 1;
  const double evidence =
      hessian[0] * level * level + 2 * hessian[1] * level * tilt + hessian[2] * tilt * tilt;
  if (!(evidence > chance_evidence)) return;
  level *= 1 - chance_evidence / evidence;
  slope -= tilt * chance_evidence / evidence;
  for (std::size_t k = 0; k < points; ++k) curve_[k] = bend(k);
}

double Calibration::probability(double rank) const {
  if (!ready_ || std::isnan(rank)) return missing;
  const double point = point_of(rank, points - 1);
  const int k = std::min<int>(static_cast<int>(point), points - 2);
  return curve_[k] + (point - static_cast<double>(k)) * (curve_[k + 1] - curve_[k]);
}

void Calibration::persist(state::Archive& archive) {
  archive.field("levels", std::span(levels_));
  archive.field("first_counts", std::span(counts_[0]));
  archive.field("second_counts", std::span(counts_[1]));
  archive.field("first_recent", std::span(recent_[0]));
  archive.field("second_recent", std::span(recent_[1]));
  archive.field("outcomes", outcomes_);
  archive.field("others", others_);
  archive.field("tabulated", tabulated_);
  archive.field("ready", ready_);
  archive.field("curve", std::span(curve_));
}

}  // namespace pairstream::pipeline
