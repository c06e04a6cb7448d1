#include "models/regress/design_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "adapt/least_squares.hpp"
#include "simd/dense.hpp"

namespace pairstream::regress {
namespace {

/// The loss's widest threshold, in units of the output's scale. With a wider one, outliers would
/// pull the fit too far to recover.
constexpr float widest_threshold = 128;
constexpr int most_iterations = 200;
/// The threshold narrows when the fit moves by less than the first share of it. At its final size,
/// a move below the second share ends the iteration.
constexpr float narrowing_share = 0.1F;
constexpr float settled_share = 1e-4F;

/// Of the sizes of the values that are not missing.
float size_quantile(std::span<const float> values, double level) {
  std::vector<float> sizes;
  sizes.reserve(values.size());
  for (const float value : values) {
    if (!std::isnan(value)) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return 0;
  const auto at = sizes.begin() + static_cast<std::ptrdiff_t>(level * sizes.size());
  std::ranges::nth_element(sizes, at);
  return *at;
}

/// A block at a time, since single precision would lose the later rows of a long sum.
simd::Matrix long_gram(const simd::Matrix& rows) {
  constexpr std::size_t block_rows = 1024;
  simd::Matrix sum(rows.columns(), rows.columns());
  for (std::size_t first = 0; first < rows.rows(); first += block_rows) {
    const simd::Block block = rows.block(first, std::min(block_rows, rows.rows() - first));
    simd::add(sum.values(), 1, simd::gram(block).values());
  }
  return sum;
}

/// The rows of a design that have some output, as a regression of their own.
struct Subset {
  Subset(const Design& design, std::span<const float> targets, float stream_ridge,
         float lone_ridge) {
    std::vector<double> shares = design.shares;
    simd::Floats inverse_roots(design.size());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      if (std::isnan(targets[i])) shares[i] = 0;
      inverse_roots[i] = 1 / design.roots[i];
    }
    presence = static_cast<float>(std::reduce(shares.begin(), shares.end()));
    simd::Matrix features = design.features;
    simd::shift_and_scale(features, simd::Floats(features.columns()), inverse_roots, features);
    mean = centre_and_weigh(features, shares);
    ridge = presence < least_presence ? lone_ridge : stream_ridge;
    factor = simd::Cholesky(long_gram(features), ridge);
  }

  float presence;  ///< Their share of the design's weight.
  float ridge;
  simd::Floats mean;
  simd::Cholesky factor{simd::Matrix(), 0};
};

/// Minimises one output's risk by ridge regressions of its residuals' pulls. The loss curves no
/// more than the square does, so each step lowers the risk.
class Descent {
 public:
  Descent(const Design& design, RegressionLoss loss, std::span<const float> targets)
      : design_(design),
        loss_(loss),
        weights_(design.features.columns()),
        fitted_(targets.size()),
        residuals_(targets.begin(), targets.end()),
        targets_(targets),
        // It starts wide and narrows, since the fit can move only that far in a step.
        threshold_(std::clamp(size_quantile(targets, 0.99), least_threshold, widest_threshold)) {}

  /// `factor`, `mean` and `presence` are those of the rows that have the output.
  /// Returns whether the fit has settled.
  bool step(const simd::Cholesky& factor, std::span<const float> mean, float presence,
            float lambda) {
    simd::Floats line(fitted_.size());
    double total_pull = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i] = pull_of(i) * design_.roots[i];
      total_pull += line[i] * design_.roots[i];
    }
    simd::Floats change(weights_.size());
    simd::add_rows(design_.features, line, change);
    simd::add(change, static_cast<float>(-total_pull), mean);
    simd::add(change, -lambda, weights_);
    factor.solve(change);
    simd::add(weights_, 1, change);

    const auto shift = static_cast<float>(total_pull / presence - simd::dot(change, mean));
    simd::dot_rows(design_.features, change, line);
    double moved = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const float move = line[i] / design_.roots[i] + shift;
      fitted_[i] += move;
      residuals_[i] = targets_[i] - fitted_[i];
      moved += design_.shares[i] * move * move;
    }
    const float aim =
        std::max(threshold_per_median * size_quantile(residuals_, 0.5), least_threshold);
    const double progress = std::sqrt(moved) / threshold_;
    if (loss_ == RegressionLoss::squared || progress < narrowing_share)
      threshold_ = std::max(aim, threshold_ / 2);
    return threshold_ == aim && progress < settled_share;
  }

  [[nodiscard]] float working_target(std::size_t i) const {
    return fitted_[i] + step_gain(loss_) * pull_of(i);
  }
  [[nodiscard]] float threshold() const { return threshold_; }

 private:
  [[nodiscard]] float pull_of(std::size_t i) const {
    return std::isnan(residuals_[i]) ? 0 : pull(loss_, residuals_[i], threshold_);
  }

  const Design& design_;
  RegressionLoss loss_;
  simd::Floats weights_;
  simd::Floats fitted_;
  simd::Floats residuals_;
  std::span<const float> targets_;
  float threshold_;
};

}  // namespace

const simd::Cholesky& DesignFit::whole_factor() {
  if (!factor_) factor_.emplace(long_gram(design_.features), ridge_);
  return *factor_;
}

WorkingLoss DesignFit::settle(std::span<float> targets) {
  const std::size_t rows = design_.size();
  targets = targets.first(rows);
  const auto absent = static_cast<std::size_t>(
      std::ranges::count_if(targets, [](float value) { return std::isnan(value); }));
  if (absent == rows) std::ranges::fill(targets, 0.F);
  if (absent == rows || (absent == 0 && loss_ == RegressionLoss::squared))
    return WorkingLoss(loss_);

  const std::optional<Subset> subset =
      absent > 0 ? std::optional(Subset(design_, targets, ridge_, lone_ridge_)) : std::nullopt;
  const simd::Cholesky& factor = subset ? subset->factor : whole_factor();
  const float lambda = (subset ? subset->ridge : ridge_) / step_gain(loss_);
  const float presence = subset ? subset->presence : 1;
  const simd::Floats mean = subset ? subset->mean : simd::Floats(design_.features.columns());

  Descent descent(design_, loss_, targets);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    if (descent.step(factor, mean, presence, lambda)) break;
  }
  for (std::size_t i = 0; i < rows; ++i) targets[i] = descent.working_target(i);
  return WorkingLoss(loss_, descent.threshold(), presence);
}

std::vector<DesignFit::Discord> DesignFit::discords(const simd::Matrix& carried,
                                                    const simd::Matrix& targets) {
  const std::size_t width = design_.features.columns();
  const simd::Matrix inverse = whole_factor().whiten(simd::identity(width));
  const double freedom = std::max(
      0.F, static_cast<float>(width) - ridge_ * simd::dot(inverse.values(), inverse.values()));
  const std::vector<double>& shares = design_.shares;
  // A chi-squared variable all but never passes twice its degrees of freedom plus 16.
  const double chance_share =
      (2 * freedom + 16) * std::transform_reduce(shares.begin(), shares.end(), shares.begin(), 0.0);

  simd::Matrix gaps = targets;
  simd::add(gaps.values(), -1, carried.values());
  for (std::size_t t = 0; t < gaps.rows(); ++t) design_.weigh(gaps[t]);
  simd::Matrix cross;
  simd::multiply(gaps, design_.features, cross);
  cross = simd::times_lower_transposed(std::move(cross), inverse);
  std::vector<Discord> all(gaps.rows());
  for (std::size_t t = 0; t < gaps.rows(); ++t) {
    const double mean = simd::dot(gaps[t], design_.roots);
    const double explained = mean * mean + simd::dot(cross[t], cross[t]);
    all[t] = {explained, chance_share * std::max(simd::dot(gaps[t], gaps[t]) - explained, 0.0)};
  }
  return all;
}

void reconcile(std::span<const float> carried, std::span<float> targets, DesignFit::Discord discord,
               double presence) {
  // For so rare an output the carried fit is out of date, so the targets stay. They also stay for a
  // new output, whose discord is NaN.
  if (presence < least_presence || std::isnan(discord.explained)) return;
  const double chance = discord.chance / (presence * presence);
  const auto kept =
      static_cast<float>(discord.explained > chance ? 1 - chance / discord.explained : 0);
  std::ranges::transform(targets, carried, targets.begin(),
                         [&](float own, float whole) { return whole + kept * (own - whole); });
}

}  // namespace pairstream::regress
