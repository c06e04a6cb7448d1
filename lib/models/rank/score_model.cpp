#include "models/rank/score_model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <cstdint>
#include <utility>

#include "simd/pairs.hpp"

namespace pairstream {
namespace {

/// Ranks are interpolated between this many quantiles, each the middle of three sorted draws.
constexpr std::size_t quantile_count = 256;
constexpr std::size_t draws_per_quantile = 3;
constexpr std::size_t calibration_draws = quantile_count * draws_per_quantile;

/// Where quantile k stands in the stream.
double share_below(double k) { return (k + 0.5) / quantile_count; }

struct Draw {
  float score;
  std::uint16_t row;
  std::uint16_t times;
};

/// Evenly spaced points on the sample's cumulative weight, which are draws of equal weight.
std::span<Draw> draw_evenly(const Sample& sample, std::span<Draw> draws) {
  double total = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) total += sample.weight(i);
  double passed = 0;
  std::size_t drawn = 0;
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < sample.size() && total > 0; ++i) {
    passed += sample.weight(i);
    const auto reached = static_cast<std::size_t>(std::lround(passed / total * calibration_draws));
    if (reached <= drawn) continue;
    draws[distinct++] = {0, static_cast<std::uint16_t>(i),
                         static_cast<std::uint16_t>(reached - drawn)};
    drawn = reached;
  }
  return draws.first(distinct);
}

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
  if (rows.size() == 1) {  // As C and the command line ask. Setting up a run would double its cost.
    scores[0] = score(rows[0]);
    return;
  }
  alignas(64) std::array<float, SupportSet::max_width> features;
  const std::size_t width = support_.width();
  const std::size_t run = std::bit_floor(features.size() / width);
  for (std::size_t first = 0; first < rows.size(); first += run) {
    const std::size_t count = std::min(run, rows.size() - first);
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
  std::array<Draw, calibration_draws> storage;
  const std::span<Draw> draws = draw_evenly(sample, storage);
  alignas(64) std::array<float, SupportSet::max_width> features;
  std::array<Row, simd::lanes> rows;
  std::array<float, simd::lanes> shares;
  const std::size_t width = support_.width();
  const std::size_t run = std::min(rows.size(), std::bit_floor(features.size() / width));
  std::ranges::fill(mean_features_, 0.F);
  for (std::size_t first = 0; first < draws.size(); first += run) {
    const std::size_t count = std::min(run, draws.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      // A pair's members are stored in random order, so its first is a fair draw.
      rows[i] = sample.row(draws[first + i].row).first(support_.scaler().dimension());
      shares[i] = static_cast<float>(draws[first + i].times) / calibration_draws;
    }
    support_.features(std::span(rows).first(count), features);
    simd::add_rows({features.data(), count, width, width}, shares, mean_features_);
    for (std::size_t i = 0; i < count; ++i) {
      draws[first + i].score = simd::dot(rounded_, std::span(features).subspan(i * width));
    }
  }
  round_weights();

  boost::sort::pdqsort_branchless(draws.begin(), draws.end(),
                                  [](Draw a, Draw b) { return a.score < b.score; });
  std::size_t passed = 0;
  std::size_t k = 0;
  for (const Draw& draw : draws) {
    passed += draw.times;
    for (; k * draws_per_quantile + 1 < passed; ++k)
      quantiles_[k] = static_cast<float>(draw.score - mean_score_);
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
