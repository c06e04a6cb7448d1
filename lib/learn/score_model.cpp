#include "learn/score_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "simd/pairs.hpp"

namespace pairstream {
namespace {

/// Ranks are interpolated between this many quantiles, each the middle of three sorted scores.
constexpr std::size_t quantile_count = 256;
constexpr std::size_t scores_per_quantile = 3;

/// Where quantile k stands in the stream.
double share_below(double k) { return (k + 0.5) / quantile_count; }

}  // namespace

ScoreModel::ScoreModel(SupportSet support, std::span<const float> weights)
    : support_(std::move(support)),
      weights_(weights.begin(), weights.end()),
      mean_features_(support_.width()),
      quantiles_(quantile_count) {
  weights_.resize(support_.width());
  round_weights();
}

ScoreModel::ScoreModel(std::size_t dimension, Kernel kernel)
    : ScoreModel(SupportSet(dimension, kernel), {}) {}

double ScoreModel::score(Row row) const {
  alignas(64) std::array<float, SupportSet::max_width> features;
  support_.features(row, features);
  return score(std::span<const float>(features));
}

void ScoreModel::score(Rows rows, std::span<double> scores) const {
  alignas(64) std::array<float, SupportSet::max_width> features;
  const std::size_t width = support_.width();
  for (std::size_t first = 0; first < rows.size(); first += features.size() / width) {
    const std::size_t count = std::min(features.size() / width, rows.size() - first);
    support_.features(rows.slice(first, count), features);
    for (std::size_t i = 0; i < count; ++i) {
      scores[first + i] = score(std::span<const float>(features).subspan(i * width));
    }
  }
}

double ScoreModel::rank(double score) const {
  const auto value = static_cast<float>(score);
  const std::size_t below = simd::count_below(quantiles_, value);
  if (below < quantile_count && quantiles_[below] == value) {
    const std::size_t reached = simd::count_below(quantiles_, std::nextafter(value, HUGE_VALF));
    return static_cast<double>(below + reached) / (2 * quantile_count);
  }
  if (below == 0 || below == quantile_count) {
    // Beyond the table the rank closes in on 0 or 1, so that it still orders the extreme rows.
    const double range = quantiles_.back() - quantiles_.front();
    const double beyond = below == 0 ? quantiles_.front() - score : score - quantiles_.back();
    const double tail = beyond > 0 ? share_below(0) * range / (range + beyond) : share_below(0);
    return below == 0 ? tail : 1 - tail;
  }
  const double low = quantiles_[below - 1];
  return share_below(static_cast<double>(below - 1) + (value - low) / (quantiles_[below] - low));
}

void ScoreModel::move(std::span<const float> step, double factor) {
  for (std::size_t k = 0; k < weights_.size(); ++k) weights_[k] += factor * step[k];
  round_weights();
}

void ScoreModel::round_weights() {
  rounded_.assign(weights_.begin(), weights_.end());
  mean_score_ = simd::dot(rounded_, mean_features_);
}

void ScoreModel::calibrate(const Sample& sample) {
  // Evenly spaced points on the sample's cumulative weight give draws of equal weight.
  std::array<float, quantile_count * scores_per_quantile> scores{};
  alignas(64) std::array<float, SupportSet::max_width> features;
  double total = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) total += sample.weight(i);
  const std::size_t dimension = support_.scaler().dimension();
  std::ranges::fill(mean_features_, 0.F);
  double passed = 0;
  std::size_t drawn = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    passed += sample.weight(i);
    const auto reached = static_cast<std::size_t>(std::lround(passed / total * scores.size()));
    if (reached <= drawn) continue;
    // A pair's members are stored in random order, so its first is a fair draw.
    support_.features(sample.row(i).first(dimension), features);
    std::fill_n(&scores[drawn], reached - drawn, simd::dot(rounded_, features));
    const float share = static_cast<float>(reached - drawn) / scores.size();
    simd::add(mean_features_, share, std::span(features).first(support_.width()));
    drawn = reached;
  }
  round_weights();
  std::ranges::sort(scores);
  for (std::size_t k = 0; k < quantile_count; ++k) {
    quantiles_[k] = static_cast<float>(scores[k * scores_per_quantile + 1] - mean_score_);
  }
}

void ScoreModel::persist(state::Archive& archive) {
  archive.field("support", support_);
  if (archive.loading()) *this = ScoreModel(std::move(support_), {});
  archive.field("weights", std::span(weights_));
  archive.field("mean_features", std::span(mean_features_));
  archive.field("quantiles", std::span(quantiles_));
  if (archive.loading()) round_weights();
}

}  // namespace pairstream
