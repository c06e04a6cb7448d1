#include "regress/working_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "learn/least_squares.hpp"

namespace pairstream::regress {
namespace {

/// About one standard deviation of Gaussian noise, at which the loss is 93% efficient.
constexpr float threshold_per_median = 1.5F;
/// In units of the output's scale. Keeps the loss smooth where most residuals are zero.
constexpr float least_threshold = 1e-3F;
constexpr float threshold_step = 1 + 1.F / 256;

constexpr float presence_rate = 1.F / 256;
/// A residual stands in for the rows that lack the output, but more than this would overshoot.
constexpr float least_presence = 1.F / 3;

constexpr int most_iterations = 200;
/// The iteration ends once the fit moves by less than this share of the typical residual.
constexpr float settled_share = 1e-4F;

/// Half the loss's slope.
float pull(RegressionLoss loss, float residual, float threshold) {
  if (loss == RegressionLoss::squared) return residual;
  const float relative = residual / threshold;
  return residual / std::sqrt(1 + relative * relative);
}

/// Of the sizes of the values that are not missing.
float size_quantile(std::span<const float> values, double level) {
  std::vector<float> sizes;
  sizes.reserve(values.size());
  for (const float value : values) {
    if (!std::isnan(value)) sizes.push_back(std::abs(value));
  }
  const auto at = sizes.begin() + static_cast<std::ptrdiff_t>(level * sizes.size());
  std::ranges::nth_element(sizes, at);
  return *at;
}

/// The rows of a design that have some output, as a regression of their own.
struct Subset {
  Subset(const Design& design, std::span<const float> targets, float ridge) {
    std::vector<double> shares = design.shares;
    simd::Floats inverse_roots(design.size());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      if (std::isnan(targets[i])) shares[i] = 0;
      inverse_roots[i] = 1 / design.roots[i];
    }
    presence = static_cast<float>(std::reduce(shares.begin(), shares.end()));
    simd::Matrix features = design.features;
    simd::shift_and_scale(features, simd::Floats(features.columns()), inverse_roots);
    mean = centre_and_weigh(features, shares_of(shares));
    factor.emplace(simd::gram(features), ridge);
  }

  float presence;
  simd::Floats mean;
  std::optional<simd::Cholesky> factor;
};

}  // namespace

double observed_mean(std::span<const float> values, std::span<const double> shares) {
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (std::isnan(values[i])) continue;
    sum += shares[i] * values[i];
    total += shares[i];
  }
  return total > 0 ? sum / total : 0;
}

float WorkingLoss::next_target(float observed, float predicted) {
  if (std::isnan(observed)) {
    presence_ = std::max(presence_ - presence_rate * presence_, least_presence);
    return predicted;
  }
  const float residual = observed - predicted;
  const float target = predicted + step_gain(loss_) * pull(loss_, residual, threshold_) / presence_;
  presence_ += presence_rate * (1 - presence_);
  if (loss_ == RegressionLoss::huber) {
    const bool above = threshold_per_median * std::abs(residual) > threshold_;
    threshold_ =
        std::max(threshold_ * (above ? threshold_step : 1 / threshold_step), least_threshold);
  }
  return target;
}

void WorkingLoss::persist(state::Archive& archive) {
  archive.field("threshold", threshold_);
  archive.field("presence", presence_);
}

ExactFit::ExactFit(const Design& design, RegressionLoss loss, double ridge)
    : design_(design),
      loss_(loss),
      ridge_(static_cast<float>(ridge)),
      factor_(simd::gram(design.features), ridge_) {
  const std::size_t width = design.features.columns();
  const simd::Matrix inverse = factor_.whiten(simd::identity(width));
  const double freedom = std::max(
      0.0, static_cast<double>(width) - ridge * simd::dot(inverse.values(), inverse.values()));
  // A chi-squared variable all but never passes twice its degrees of freedom plus 16.
  chance_share_ =
      (2 * freedom + 16) *
      std::transform_reduce(design.shares.begin(), design.shares.end(), design.shares.begin(), 0.0);
}

WorkingLoss ExactFit::settle(std::span<float> targets) const {
  const std::size_t rows = design_.size();
  targets = targets.first(rows);
  const auto absent = static_cast<std::size_t>(
      std::ranges::count_if(targets, [](float value) { return std::isnan(value); }));
  if (absent == rows) std::ranges::fill(targets, 0.F);
  if (absent == rows || (absent == 0 && loss_ == RegressionLoss::squared))
    return WorkingLoss(loss_);

  const float lambda = ridge_ / step_gain(loss_);
  const std::optional<Subset> subset =
      absent > 0 ? std::optional(Subset(design_, targets, ridge_)) : std::nullopt;
  const simd::Cholesky& factor = subset ? *subset->factor : factor_;
  const float presence = subset ? subset->presence : 1;
  const simd::Floats mean = subset ? subset->mean : simd::Floats(design_.features.columns());

  simd::Floats weights(mean.size());
  simd::Floats fitted(rows);
  simd::Floats residuals(targets.begin(), targets.end());
  simd::Floats pulls(rows);
  // The threshold starts wide and narrows, since the fit can move only that far in a step.
  float threshold = std::max(size_quantile(residuals, 0.99), least_threshold);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    double mean_pull = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      pulls[i] = std::isnan(residuals[i])
                     ? 0
                     : pull(loss_, residuals[i], threshold) * design_.roots[i] / presence;
      mean_pull += pulls[i] * design_.roots[i];
    }
    simd::Floats step(weights.size());
    simd::add_rows(design_.features, pulls, step);
    simd::add(step, static_cast<float>(-mean_pull), mean);
    simd::add(step, -lambda, weights);
    factor.solve(step);
    simd::add(weights, 1, step);

    const auto shift = static_cast<float>(mean_pull - simd::dot(step, mean));
    simd::dot_rows(design_.features, step, pulls);
    double moved = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const float change = pulls[i] / design_.roots[i] + shift;
      fitted[i] += change;
      residuals[i] = targets[i] - fitted[i];
      moved += design_.shares[i] * change * change;
    }
    const float aim =
        std::max(threshold_per_median * size_quantile(residuals, 0.5), least_threshold);
    threshold = loss_ == RegressionLoss::squared ? aim : std::max(aim, threshold / 2);
    if (threshold == aim && std::sqrt(moved) < settled_share * threshold) break;
  }

  for (std::size_t i = 0; i < rows; ++i) {
    const float pulled = std::isnan(residuals[i]) ? 0 : pull(loss_, residuals[i], threshold);
    targets[i] = fitted[i] + step_gain(loss_) * pulled / presence;
  }
  return WorkingLoss(loss_, threshold, std::max(presence, least_presence));
}

void ExactFit::reconcile(const simd::Matrix& carried, simd::Matrix& targets, std::size_t first,
                         std::size_t count) const {
  double variance = 0;
  double explained = 0;
  simd::Floats gaps(targets.columns());
  simd::Floats cross(design_.features.columns());
  for (std::size_t t = first; t < first + count; ++t) {
    double mean = 0;
    for (std::size_t i = 0; i < design_.size(); ++i) {
      gaps[i] = (targets[t][i] - carried[t][i]) * design_.roots[i];
      mean += gaps[i] * design_.roots[i];
    }
    std::ranges::fill(cross, 0.F);
    simd::add_rows(design_.features, gaps, cross);
    factor_.whiten(cross);
    variance += simd::dot(gaps, gaps);
    explained += mean * mean + simd::dot(cross, cross);
  }
  // With nothing carried, as for an output that is new, the sums are NaN and the targets stay.
  if (std::isnan(explained)) return;
  const double chance = chance_share_ * std::max(variance - explained, 0.0);
  const auto kept = static_cast<float>(explained > chance ? 1 - chance / explained : 0);
  for (std::size_t t = first; t < first + count; ++t) {
    std::ranges::transform(targets[t], carried[t], targets[t].begin(),
                           [&](float own, float whole) { return whole + kept * (own - whole); });
  }
}

}  // namespace pairstream::regress
