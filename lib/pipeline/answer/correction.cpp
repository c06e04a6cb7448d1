#include "pipeline/answer/correction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/remap.hpp"
#include "features/scaler.hpp"
#include "fields/answers.hpp"

namespace pairstream::pipeline {
namespace {

constexpr double first_ridge = 0.03;
constexpr double least_ridge = 1e-5;
constexpr double most_ridge = 2;
/// Each fit tries these multiples of the last ridge, largest first.
constexpr std::array ridge_factors{16.0, 4.0, 1.0, 0.25, 0.0625};
/// A smaller ridge must win by this much concordance.
constexpr double ridge_margin = 1e-4;
/// The kernel score's term is multiplied by this for the fit, so that the ridge barely affects it.
constexpr float score_emphasis = 16;
/// A row is treated as mislabelled if the fit orders this share of its pairs wrongly, provided that
/// at most one row in `rows_per_mislabelled` is.
constexpr double lost_pair_share = 0.5;
constexpr std::size_t rows_per_mislabelled = 16;
constexpr std::size_t unit_rows = 384;
/// History is used if its mean gain over the folds exceeds this many standard errors, and also
/// `least_gain`.
constexpr double gain_errors = 1.5;
constexpr double least_gain = 0.0005;
constexpr std::size_t fewest_folds = 3;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Fits, and then refits without the mislabelled rows.
/// Requires: the risk's derivatives were computed with all scores equal.
void minimise_robustly(SampleRisk& risk, std::span<float> weights, double lambda) {
  const std::vector<double> level(risk.curvatures().begin(), risk.curvatures().end());
  risk.minimise(weights, lambda);
  std::vector<std::size_t> mislabelled;
  for (std::size_t i = 0; i < level.size(); ++i) {
    // A pair's slope is at most 1, and its curvature at equal scores is a quarter.
    if (std::abs(risk.slopes()[i]) > lost_pair_share * 4 * level[i]) mislabelled.push_back(i);
  }
  if (mislabelled.empty() || mislabelled.size() > level.size() / rows_per_mislabelled) return;
  for (const std::size_t i : mislabelled) risk.leave_out(i);
  risk.minimise(weights, lambda);
}

bool is_clear_gain(const std::vector<double>& gains) {
  const double mean = mean_of(gains);
  double squares = 0;
  for (const double gain : gains) squares += (gain - mean) * (gain - mean);
  const auto count = static_cast<double>(gains.size());
  return mean > std::max(least_gain, gain_errors * std::sqrt(squares / (count * (count - 1))));
}

}  // namespace

Correction::Correction(HistoryLayout layout)
    : layout_(layout),
      centre_(layout.width()),
      scale_(layout.width()),
      weights_(layout.width()),
      ridge_(first_ridge),
      use_(layout.recalls ? HistoryUse::untested : HistoryUse::off) {}

void Correction::choose_units(const simd::Matrix& histories) {
  const std::size_t count = std::min(histories.rows(), unit_rows);
  std::vector<double> some;
  for (std::size_t i = 0; i < count; ++i) {
    const History history = histories[i * histories.rows() / count];
    some.insert(some.end(), history.begin(), history.end());
  }
  const Scaler scaler(Rows(some, histories.columns()));
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    const double inverse = scaler.inverse_scale()[k];
    const auto scale = static_cast<float>(inverse < 1e30 ? inverse : 0);
    // Start from the last fit, unless the term's spread has grown fourfold.
    const float ratio = scale_[k] / scale;
    weights_[k] = ratio < 4 ? weights_[k] * ratio : 0;
    centre_[k] = static_cast<float>(scaler.centre()[k]);
    scale_[k] = scale;
  }
}

simd::Floats Correction::validate(const HeldOutScores& held_out, const FoldPairs& pairs,
                                  std::span<const float> kernel_scores, double stiffness) {
  simd::Floats scores;
  std::vector<double> gains;
  double tried = 0;
  for (const double last = ridge_; const double factor : ridge_factors) {
    const double ridge = std::clamp(last * factor, least_ridge, most_ridge);
    if (std::exchange(tried, ridge) == ridge) continue;
    simd::Floats candidate = held_out(ridge * stiffness);
    std::vector<double> each = pairs.concordances(candidate);
    if (!gains.empty() && !(mean_of(each) > mean_of(gains) + ridge_margin)) continue;
    ridge_ = ridge;
    scores = std::move(candidate);
    gains = std::move(each);
  }

  // Early kernel scores came from a barely trained model, so any later fit beats them. History must
  // therefore also beat the same fit on the current row's terms alone.
  std::vector<bool> of_past(weights_.size(), true);
  of_past[HistoryLayout::score] = false;
  for (std::size_t j = 0; j < layout_.sensors; ++j) of_past[layout_.place(j, 0)] = false;
  const std::vector<double> rival =
      std::ranges::max({pairs.concordances(kernel_scores),
                        pairs.concordances(held_out(ridge_ * stiffness, of_past))},
                       {}, mean_of);
  std::ranges::transform(gains, rival, gains.begin(), std::minus());
  gain_ = mean_of(gains);
  use_ = is_clear_gain(gains) ? HistoryUse::used : HistoryUse::unhelpful;
  return scores;
}

std::vector<double> Correction::fit(simd::Matrix histories, const Sample& sample,
                                    const FoldBounds& folds, Random& random) {
  if (!layout_.recalls) return {};
  const FoldPairs pairs(sample, folds, random);
  simd::Floats kernel_scores(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    kernel_scores[i] = histories[i][HistoryLayout::score];
  }
  if (pairs.concordances(kernel_scores).size() < fewest_folds) return {};

  choose_units(histories);
  for (std::size_t i = 0; i < sample.size(); ++i) {
    simd::bounded_terms(histories[i], units(), histories[i].data());
    histories[i][HistoryLayout::score] *= score_emphasis;
  }
  simd::Floats weights(weights_.begin(), weights_.end());
  weights[HistoryLayout::score] /= score_emphasis;
  SampleRisk risk(sample, /*explicit_pairs=*/false, std::move(histories), Loss(), random);
  const double stiffness = risk.stiffness();
  const double last_ridge = ridge_;
  minimise_robustly(risk, weights, ridge_ * stiffness);
  const simd::Floats held_out =
      validate(HeldOutScores(risk, weights, folds), pairs, kernel_scores, stiffness);
  if (use_ == HistoryUse::used && ridge_ != last_ridge) risk.minimise(weights, ridge_ * stiffness);

  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sum += sample.weight(i) * simd::dot(risk.features()[i], weights);
    total += sample.weight(i);
  }
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!is_finite(sum / total) || !std::ranges::all_of(held_out, is_finite)) {
    *this = Correction(layout_);
    return {};
  }
  mean_ = sum / total;
  stretch_ = 1;
  weights[HistoryLayout::score] *= score_emphasis;
  weights_.assign(weights.begin(), weights.end());
  return {held_out.begin(), held_out.end()};
}

std::vector<double> Correction::parts(History history) const {
  std::vector<float> terms(history.size());
  simd::bounded_terms(history, units(), terms.data());
  std::vector<double> parts(terms.size());
  for (std::size_t k = 0; k < terms.size(); ++k) parts[k] = stretch_ * weights_[k] * terms[k];
  return parts;
}

void Correction::change_terms(HistoryLayout layout, ColumnMap terms) {
  layout_ = layout;
  for (std::vector<float>* each : {&centre_, &scale_, &weights_}) remap(*each, terms, 0.F);
}

void Correction::persist(state::Archive& archive) {
  archive.field("centre", std::span(centre_));
  archive.field("scale", std::span(scale_));
  archive.field("weights", std::span(weights_));
  archive.field("mean", mean_);
  archive.field("stretch", stretch_);
  archive.field("ridge", ridge_);
  archive.field("use", use_);
  archive.field("gain", gain_);
  archive.require(
      (use_ != HistoryUse::off) == layout_.recalls && ridge_ >= least_ridge && ridge_ <= most_ridge,
      "a correction must agree with the options");
}

}  // namespace pairstream::pipeline
