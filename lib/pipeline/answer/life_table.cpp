#include "pipeline/answer/life_table.hpp"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <span>

#include "pipeline/answer/isotonic.hpp"

namespace pairstream::pipeline {
namespace {

constexpr std::array failed_shares{0.001, 0.004, 0.01, 0.025, 0.05, 0.1,  0.2,   0.3,  0.4,
                                   0.5,   0.6,   0.7,  0.8,   0.9,  0.95, 0.975, 0.99, 0.999};
constexpr std::size_t share_count = failed_shares.size();
constexpr std::size_t lower_share = 4;
constexpr std::size_t median_share = 9;
constexpr std::size_t upper_share = 14;
using Times = std::array<double, share_count>;

constexpr std::size_t table_scores = 48;
/// Of n rows, each estimate takes n to this power on either side, and fewer near the ends.
constexpr double window_power = 0.6;
constexpr std::size_t narrowest_window = 16;
/// With fewer rows than this still at risk, one failure would move the estimate too far.
constexpr std::size_t fewest_at_risk = 6;
constexpr double longest_time = 1e300;

Times kaplan_meier(std::vector<Survival> rows) {
  // Of rows with one time, the failures come first.
  boost::sort::pdqsort_branchless(
      rows.begin(), rows.end(), [](const Survival& a, const Survival& b) {
        return int{a.time < b.time} + int{a.time == b.time} * int{a.failed} * int{!b.failed} != 0;
      });
  double at_risk = 0;
  for (const Survival& row : rows) at_risk += row.weight;
  const double row_weight = at_risk / static_cast<double>(rows.size());

  // The curve of failed shares, through the middle of each step.
  std::vector<double> shares{0};
  std::vector<double> times{0};
  double alive = 1;
  for (std::size_t i = 0; i < rows.size(); at_risk -= rows[i++].weight) {
    if (!rows[i].failed || (rows.size() - i < fewest_at_risk && alive > 0.2)) continue;
    const double lost = alive * std::min(rows[i].weight / at_risk, 1.0);
    shares.push_back(1 - alive + lost / 2);
    times.push_back(rows[i].time);
    alive -= lost;
  }

  // The latest rate is that over the last quarter of the failures, with half a failure added.
  const double since = times[times.size() * 3 / 4];
  double failures = row_weight / 2;
  double exposure = 0;
  for (const Survival& row : rows) {
    exposure += row.weight * std::max(row.time - since, 0.0);
    if (row.failed && row.time > since) failures += row.weight;
  }
  Times found{};
  for (std::size_t k = 0; k < share_count; ++k) {
    const double beyond = std::log((1 - shares.back()) / (1 - failed_shares[k]));
    const double time = interpolate(shares, times, failed_shares[k]) +
                        (beyond > 0 ? beyond * exposure / failures : 0);
    found[k] = time < longest_time ? time : longest_time;
  }
  return found;
}

}  // namespace

LifeTable::LifeTable(std::vector<Survival> rows) {
  std::erase_if(rows, [](const Survival& row) {
    return !std::isfinite(row.score + row.time) || !(row.weight > 0);
  });
  if (std::ranges::none_of(rows, &Survival::failed)) return;
  boost::sort::pdqsort_branchless(
      rows.begin(), rows.end(),
      [](const Survival& a, const Survival& b) { return a.score < b.score; });
  const auto size = static_cast<double>(rows.size());
  const std::size_t reach =
      std::max(static_cast<std::size_t>(std::pow(size, window_power)), narrowest_window);
  for (std::size_t k = table_scores; k-- > 0;) {
    // The tabulated scores are denser at the top, where the time left is short.
    const double above = std::pow(static_cast<double>(k) / table_scores, 1.5) * (size - 1);
    const std::size_t half =
        std::min(static_cast<std::size_t>(above / 2) + narrowest_window, reach);
    const std::size_t middle = rows.size() - 1 - static_cast<std::size_t>(above);
    const std::size_t end = std::min(middle + half + 1, rows.size());
    const std::size_t begin = end - std::min(end, 2 * half + 1);
    const double score = rows[(begin + end) / 2].score;
    if (!scores_.empty() && score <= scores_.back()) continue;
    // Many rows with the very same score need no neighbours.
    std::span<const Survival> near = std::ranges::equal_range(rows, score, {}, &Survival::score);
    if (near.size() <= half) near = std::span(rows).subspan(begin, end - begin);
    scores_.push_back(score);
    std::ranges::copy(kaplan_meier({near.begin(), near.end()}), std::back_inserter(times_));
  }

  // A higher score must never mean a longer life. Smooth in logarithms, so that one very long
  // estimate does not dominate.
  const double unit = std::ranges::max(rows, {}, &Survival::time).time / 100 + 1e-300;
  std::vector<double> column(scores_.size());
  for (std::size_t k = 0; k < share_count; ++k) {
    const auto time = [&](std::size_t i) -> double& { return times_[i * share_count + k]; };
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = -std::log1p(time(i) / unit);
    make_rising(column, std::vector(column.size(), 1.0));
    for (std::size_t i = 0; i < column.size(); ++i) {
      time(i) = std::max(unit * std::expm1(-column[i]), k > 0 ? (&time(i))[-1] : 0);
    }
  }
}

Outlook LifeTable::outlook(double score, double within) const {
  if (scores_.empty() || std::isnan(score)) return {};
  const auto above =
      static_cast<std::size_t>(std::ranges::upper_bound(scores_, score) - scores_.begin());
  const std::size_t low = above - (above > 0 ? 1 : 0);
  const std::size_t high = std::min(above, scores_.size() - 1);
  const double along = high > low ? (score - scores_[low]) / (scores_[high] - scores_[low]) : 0;
  std::array<double, share_count + 1> times{};
  std::array<double, share_count + 1> shares{};
  for (std::size_t k = 0; k < share_count; ++k) {
    const double start = times_[low * share_count + k];
    times[k + 1] = start + along * (times_[high * share_count + k] - start);
    shares[k + 1] = failed_shares[k];
  }
  return {std::isnan(within) ? missing : interpolate(times, shares, within), times[lower_share + 1],
          times[median_share + 1], times[upper_share + 1]};
}

void LifeTable::persist(state::Archive& archive) {
  archive.field("scores", scores_);
  archive.field("times", times_);
  archive.require(times_.size() == scores_.size() * share_count, "a life table must be whole");
}

}  // namespace pairstream::pipeline
