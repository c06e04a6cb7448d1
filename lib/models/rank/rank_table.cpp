#include "models/rank/rank_table.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "models/rank/interpolate.hpp"
#include "simd/pairs.hpp"

namespace pairstream {
namespace {

constexpr std::size_t last_edge = RankTable::edge_count - 1;
constexpr double widest_score = 1e30;
/// The edges move each time that their weight has grown by this share, within these many scores.
constexpr double growth_per_move = 1.0 / 32;
constexpr double fewest_per_move = 64;
constexpr double most_per_move = 16384;
/// The score numbered n weighs about n to this power, since early scores came from a different
/// model.
constexpr double recency = 2;
/// What the scores so far count for after a change of the model.
constexpr double kept_at_change = 0.3;
/// This share of the scores, within this share of their range, counts as one tied value that moves
/// slightly as the model learns.
constexpr double tied_share = 0.05;
constexpr double tied_width = 0.002;
/// The tail beyond the extreme score is exponential, with the scale of this many scores before it.
constexpr double tail_scores = 16;

/// The share of the scores that lie below each edge: even in the middle, geometric in the tails.
const std::array<double, RankTable::edge_count> edge_shares = [] {
  std::array<double, RankTable::edge_count> shares{};
  for (std::size_t k = 1; k < last_edge; ++k) {
    const double u = 2 * static_cast<double>(k) / last_edge - 1;
    shares[k] = 1 / (1 + std::exp(-6.7 * u * (1 + u * u)));
  }
  shares.back() = 1;
  return shares;
}();

float narrowed(double score) {
  return static_cast<float>(std::clamp(score, -widest_score, widest_score));
}

}  // namespace

std::size_t RankTable::bin_of(float score) const { return simd::count_below(edges_, score); }

void RankTable::count(double score) {
  if (std::isnan(score)) return;
  const float value = narrowed(score);
  if (counted_ >= edge_count) {
    count_in(bin_of(value), value);
    return;
  }
  edges_[counted_++] = value;
  if (counted_ < edge_count) return;
  std::ranges::sort(edges_);
  lowest_ = edges_.front();
  highest_ = edges_.back();
  std::ranges::fill(std::span(fresh_).subspan(1, last_edge), 1.F);
  move_edges();
  tabulate();
}

void RankTable::count_in(std::size_t bin, float score) {
  ++fresh_[bin];
  lowest_ = std::min(lowest_, score);
  highest_ = std::max(highest_, score);
  if (++counted_ < next_move_) return;
  move_edges();
  tabulate();
}

double RankTable::rank(double score) const {
  const float value = narrowed(score);
  return rank_in(bin_of(value), value);
}

double RankTable::rank_and_count(double score) {
  if (std::isnan(score)) return score;
  const float value = narrowed(score);
  const std::size_t bin = bin_of(value);
  const double rank = rank_in(bin, value);
  count_in(bin, value);
  return rank;
}

void RankTable::move_edges() {
  std::array<double, edge_count + 2> scores{lowest_};
  std::array<double, edge_count + 2> below{};
  double fresh = 0;
  for (std::size_t k = 0; k <= edge_count; ++k) {
    fresh += fresh_[k];
    scores[k + 1] = k < edge_count ? edges_[k] : highest_;
    below[k + 1] = fresh + weight_ * edge_shares[std::min(k, last_edge)];
  }
  weight_ = below.back();
  // In log-odds a tail is nearly straight. In shares, each move would push it a little outwards.
  const auto log_odds = [&](double count) {
    return std::log((count + 0.5) / (weight_ - count + 0.5));
  };
  std::ranges::transform(below, below.begin(), log_odds);
  std::array<double, edge_count> wanted;
  std::ranges::transform(edge_shares, wanted.begin(),
                         [&](double share) { return log_odds(share * weight_); });
  for (std::size_t k = 1, above = 0; k < last_edge; ++k) {
    while (above < below.size() && below[above] <= wanted[k]) ++above;
    edges_[k] = narrowed(interpolate(below, scores, wanted[k], above));
  }
  if (ready()) weight_ *= std::exp(-recency * fresh / static_cast<double>(counted_));
  edges_.front() = lowest_;
  edges_.back() = highest_;
  fresh_ = {};
  next_move_ = counted_ + static_cast<std::uint64_t>(std::clamp(weight_ * growth_per_move,
                                                                fewest_per_move, most_per_move));
}

void RankTable::tabulate() {
  std::array<double, edge_count> scores{};
  std::ranges::copy(edges_, scores.begin());
  const auto quantile = [&](double share) { return interpolate(edge_shares, scores, share); };
  const double width = tied_width * (quantile(0.999) - quantile(0.001));
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t k = 0; k < edge_count; ++k) {
    while (scores[first] < scores[k] - width) ++first;
    while (last < last_edge && scores[last + 1] <= scores[k] + width) ++last;
    const bool tied = edge_shares[last] - edge_shares[first] > tied_share;
    const double share = tied ? (edge_shares[first] + edge_shares[last]) / 2 : edge_shares[k];
    // The next score is as likely to pass the highest as to fall in any other gap.
    ranks_[k] = std::max((share * weight_ + 1) / (weight_ + 2), k > 0 ? ranks_[k - 1] : 0);
  }
  const double tail = std::min(tail_scores / weight_, 0.5);
  const auto scale = [&](double span, double beyond) {
    return beyond > tied_share / 2 ? width / tied_width : span / std::log(tail_scores);
  };
  tail_scales_ = {scale(quantile(tail) - scores.front(), ranks_.front()),
                  scale(scores.back() - quantile(1 - tail), 1 - ranks_.back())};
}

double RankTable::rank_in(std::size_t bin, float score) const {
  if (bin > 0 && bin < edge_count) {
    const double low = edges_[bin - 1];
    return ranks_[bin - 1] + (ranks_[bin] - ranks_[bin - 1]) * (score - low) / (edges_[bin] - low);
  }
  if (score == edges_.front()) return ranks_.front();
  // Exponential at first and then far slower, so that extreme rows still get different ranks.
  const auto thinning = [](double beyond, double scale) {
    return scale > 0 ? std::pow(1 + beyond / scale / 4, -4) : 0;
  };
  if (bin == 0) return ranks_.front() * thinning(edges_.front() - score, tail_scales_[0]);
  return 1 - (1 - ranks_.back()) * thinning(score - edges_.back(), tail_scales_[1]);
}

void RankTable::carry_over(std::vector<double> before, std::vector<double> after,
                           double most_weight) {
  const std::size_t size = before.size();
  std::size_t done = 0;
  std::vector<double> from;
  std::vector<double> to;
  for (const double share : {0.005, 0.03, 0.2, 0.5, 0.8, 0.97, 0.995}) {
    const auto i = static_cast<std::size_t>(share * static_cast<double>(size));
    if (i >= size || i < done) continue;
    for (std::vector<double>* scores : {&before, &after}) {
      std::nth_element(scores->begin() + done, scores->begin() + i, scores->end());
    }
    done = i + 1;
    if (!from.empty() && before[i] <= from.back()) continue;
    from.push_back(before[i]);
    to.push_back(after[i]);
  }
  if (counted_ < edge_count || from.size() < 2 || !(to.back() > to.front())) {
    *this = {};
    return;
  }
  move_edges();
  const double slope = (to.back() - to.front()) / (from.back() - from.front());
  for (float& edge : edges_) {
    const double inside = std::clamp<double>(edge, from.front(), from.back());
    edge = narrowed(interpolate(from, to, inside) + slope * (edge - inside));
  }
  lowest_ = edges_.front();
  highest_ = edges_.back();
  weight_ = std::clamp(weight_ * kept_at_change, double{edge_count}, most_weight);
  tabulate();
}

void RankTable::shift(double change) {
  if (!std::isfinite(change)) return;
  for (float& edge : edges_) edge = narrowed(edge + change);
  lowest_ = narrowed(lowest_ + change);
  highest_ = narrowed(highest_ + change);
  if (counted_ >= edge_count) tabulate();
}

void RankTable::persist(state::Archive& archive) {
  archive.field("edges", std::span(edges_));
  archive.field("fresh", std::span(fresh_));
  archive.field("lowest", lowest_);
  archive.field("highest", highest_);
  archive.field("weight", weight_);
  archive.field("counted", counted_);
  archive.field("next_move", next_move_);
  if (!archive.loading()) return;
  const auto in_range = [](double value) { return std::abs(value) <= 2 * widest_score; };
  const bool begun = counted_ >= edge_count;
  archive.require(std::ranges::all_of(edges_, in_range) && in_range(lowest_) &&
                      in_range(highest_) && in_range(weight_) && counted_ < UINT64_MAX / 2 &&
                      std::ranges::all_of(
                          fresh_, [](float n) { return n >= 0 && n < 1e9; }) &&
                      (begun ? std::ranges::is_sorted(edges_) && weight_ > 0 &&
                                   lowest_ <= edges_.front() && highest_ >= edges_.back()
                             : next_move_ == edge_count && weight_ == 0),
                  "a table of ranks must be in order");
  if (begun) tabulate();
}

}  // namespace pairstream
