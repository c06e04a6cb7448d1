#include "pipeline/answer/reasons.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "models/rank/served_ranker.hpp"

namespace pairstream::pipeline {
namespace {

constexpr std::size_t most_reasons = 3;
/// A reason is dropped if its share is less than this times the first reason's.
constexpr double least_reason = 0.1;

std::vector<double> corrected_shares(const Ranker& ranker, const Correction& correction,
                                     HistoryLayout layout, Departure departure, History history) {
  const Row row = departure.readings;
  std::vector<double> shares(row.size());
  const auto add = [&](Row readings, double factor) {
    const std::vector<double> own = kernel_shares(ranker, readings, departure.typical);
    for (std::size_t j = 0; j < shares.size(); ++j) shares[j] += factor * own[j];
  };
  // The running mean of the score is approximated by the score of the running means.
  double present = correction.slope(HistoryLayout::score);
  std::vector<double> means(row.begin(), row.end());
  for (std::size_t k = 0; k < simd::mean_spans.size() && layout.sensors > 0; ++k) {
    for (std::size_t j = 0; j < layout.sensors; ++j) {
      const double mean = row[j] - history[layout.place(j, 1 + k)];
      means[j] = std::isfinite(mean) ? mean : row[j];
    }
    for (const std::size_t j : departure.given) means[j] = row[j];
    const double slope = correction.slope(HistoryLayout::score + 1 + k);
    add(means, -slope);
    present += slope;
  }
  add(row, present);

  const std::vector<double> parts = correction.parts(history);
  for (std::size_t j = 0; j < layout.sensors; ++j) {
    for (std::size_t k = 0; k < simd::mean_terms; ++k) shares[j] += parts[layout.place(j, k)];
  }
  return shares;
}

/// Makes the shares sum to `total`. The remainder, such as the effect of a machine's age, is spread
/// in proportion to their sizes.
void settle_shares(std::span<double> shares, double total) {
  double size = 0;
  for (const double share : shares) {
    size += std::abs(share);
    total -= share;
  }
  for (double& share : shares) {
    share += total * (size > 0 ? std::abs(share) / size : 1 / static_cast<double>(shares.size()));
  }
}

/// The few sensors that contribute most in the direction of the shares' sum, strongest first.
std::vector<std::size_t> leading_sensors(std::span<const double> shares) {
  const double sign = std::accumulate(shares.begin(), shares.end(), 0.0) < 0 ? -1 : 1;
  std::vector<std::size_t> sensors;
  sensors.reserve(shares.size());
  for (std::size_t j = 0; j < shares.size(); ++j) {
    if (sign * shares[j] > 0) sensors.push_back(j);
  }
  const std::size_t kept = std::min(sensors.size(), most_reasons);
  std::ranges::partial_sort(sensors, sensors.begin() + static_cast<std::ptrdiff_t>(kept), {},
                            [&](std::size_t j) { return std::pair(-sign * shares[j], j); });
  sensors.resize(kept);
  while (sensors.size() > 1 && shares[sensors.back()] / shares[sensors.front()] < least_reason) {
    sensors.pop_back();
  }
  return sensors;
}

bool can_explain(const Ranker& ranker, const Step& step) {
  return std::isfinite(step.score) && ranker.summary().support > 0;
}

}  // namespace

void explain_alone(const Ranker& ranker, Departure row, Step& step) {
  if (!can_explain(ranker, step)) return;
  if (row.typical.empty()) row.typical = typical_row(ranker);
  step.shares = kernel_shares(ranker, row.readings, row.typical);
  settle_shares(step.shares, step.score - ranker.score(row.typical));
  step.reasons = leading_sensors(step.shares);
}

void explain_recalled(const Ranker& ranker, const HistoryRanker& by_history, Departure row,
                      History history, Step& step) {
  if (!can_explain(ranker, step)) return;
  const Correction& correction = by_history.correction();
  if (row.typical.empty()) row.typical = typical_row(ranker);
  step.shares = corrected_shares(ranker, correction, by_history.layout(), row, history);
  std::vector<float> typical_past(history.size(), missing_term);
  typical_past[HistoryLayout::score] =
      static_cast<float>(steady_score(ranker, ranker.score(row.typical)));
  settle_shares(step.shares, step.score - correction.score(typical_past));
  step.reasons = leading_sensors(step.shares);
}

}  // namespace pairstream::pipeline
