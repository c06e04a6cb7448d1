#include "regress/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "learn/choices.hpp"
#include "regress/working_loss.hpp"

namespace pairstream::regress {
namespace {

/// A batch is at most this share of the stream, so the first rows each move the model at once.
constexpr double batch_share = 1.0 / 16;
constexpr std::uint64_t rows_per_look = 32;

/// Single precision cannot resolve a smaller penalty.
constexpr double finest_ridge = 1e-7;
/// Independent rows would call for a ridge in 1 / n; dependent ones bring less than that.
constexpr double ridge_power = 0.75;
/// What is left of the penalty when the fit is carried over, so that it is not paid twice.
constexpr double carried_ridge_share = 0.03;

/// Past this many targets, tuning looks at random mixtures of them, whose squares sum to the same.
constexpr std::size_t most_mixtures = 8;
/// In units of a target's scale. Cross-validation should not turn on one wild row.
constexpr float tuning_limit = 6;

/// With a half-life the stream never outgrows this batch, so a larger one would be idle memory.
std::size_t batch_limit(const RankerOptions& options) {
  return 1 + static_cast<std::size_t>(2 * batch_share * options.half_life.value_or(1e9));
}

/// The sample keeps rare outcomes in detail. This makes a rare output one, and also a row that has
/// an output which most rows lack.
double rarity_class(Row output) {
  constexpr double unlike_any_mean = 1e300;
  double mean = 0;
  double absent = 0;
  for (const double value : output) {
    absent += std::isnan(value) ? 1 : 0;
    mean += value / (2 * max_dimension);  // Small enough that the sum cannot overflow.
  }
  return absent > 0 ? absent * unlike_any_mean : mean;
}

simd::Matrix mixtures(const simd::Matrix& rows, Random& random) {
  simd::Matrix mixed(std::min(rows.rows(), most_mixtures), rows.columns());
  for (std::size_t t = 0; t < rows.rows(); ++t) {
    simd::add(mixed[t % most_mixtures], random.below(2) == 0 ? 1.F : -1.F, rows[t]);
  }
  return mixed;
}

/// Centred and weighted as a Validation needs them. A missing target counts as the mean.
simd::Matrix tuning_targets(simd::Matrix targets, std::span<const double> shares) {
  std::vector<double> roots(shares.size());
  std::ranges::transform(shares, roots.begin(), [](double share) { return std::sqrt(share); });
  for (std::size_t t = 0; t < targets.rows(); ++t) {
    const std::span<float> values = targets[t].first(shares.size());
    for (float& value : values) value = std::clamp(value, -tuning_limit, tuning_limit);
    const double mean = observed_mean(values, shares);
    std::ranges::transform(values, roots, values.begin(), [&](float value, double root) {
      return std::isnan(value) ? 0 : (value - mean) * root;
    });
  }
  return targets;
}

}  // namespace

RankerOptions kernel_options(const RegressorOptions& options) {
  RankerOptions common;
  common.budget = options.budget;
  common.gamma = options.gamma;
  common.regularization = options.regularization;
  common.scaling = options.scaling;
  common.half_life = options.half_life;
  common.kernel = options.kernel;
  return common;
}

Tracker::Tracker(std::size_t dimension, std::size_t outputs, std::size_t targets,
                 const RegressorOptions& options)
    : options_(kernel_options(options)),
      loss_(options.loss),
      dimension_(dimension),
      random_(options.seed),
      row_(dimension + outputs),
      sample_(empty_sample(row_.size(), options_, false)),
      fading_per_row_(fading(1)),
      fit_(SupportSet(dimension, options.kernel), targets, batch_limit(options_)),
      schedule_(options.half_life),
      output_scaler_(outputs),
      input_watch_(fit_.support().scaler(), {{}, dimension}),
      output_watch_(output_scaler_, {{}, outputs}) {}

double Tracker::fading(double rows) const {
  return options_.half_life ? std::exp2(-rows / *options_.half_life) : 1;
}

void Tracker::stage(Row input, std::span<float> prediction) {
  std::ranges::copy(input, row_.begin());
  fit_.stage(input, prediction);
}

bool Tracker::commit(Row output, std::span<const float> targets) {
  fit_.commit(targets);
  std::ranges::copy(output, &row_[dimension_]);
  if (options_.half_life) sample_.fade(fading_per_row_);
  sample_.offer(row_, rarity_class(output), random_);
  schedule_.count(1);
  if (schedule_.rows() % rows_per_look == 0) watch_range(output);

  if (!fit_.full() && static_cast<double>(fit_.pending()) < batch_share * fit_.total())
    return false;
  flush();
  if (schedule_.rebuild_due() && sample_.size() > 0) return true;
  fit_.solve(ridge(fit_.total()));
  return false;
}

void Tracker::flush() { fit_.absorb(fading(static_cast<double>(fit_.pending()))); }

void Tracker::watch_range(Row output) {
  const bool inputs_left =
      input_watch_.observe(fit_.support().scaler(), Row(row_).first(dimension_));
  if (!output_watch_.observe(output_scaler_, output) && !inputs_left) return;
  sample_.favour_recent();
  schedule_.hasten();
}

double Tracker::ridge(double rows) const {
  if (options_.regularization) return step_gain(loss_) * *options_.regularization;
  const double surplus = std::max(1.0, rows / tuned_rows_);
  return std::max(tuning_.ridge / std::pow(surplus, ridge_power), finest_ridge);
}

Past Tracker::recall() {
  Past past{};
  for (std::size_t i = 0; i < sample_.size(); ++i) {
    const Row row = sample_.row(i);
    past.input_values.insert(past.input_values.end(), row.begin(), row.begin() + dimension_);
    past.output_values.insert(past.output_values.end(), row.begin() + dimension_, row.end());
    past.weights.push_back(sample_.weight(i));
  }
  past.whole = sample_.total() <= static_cast<double>(sample_.capacity());
  if (!past.whole) {
    fit_.solve(std::max(carried_ridge_share * ridge(fit_.total()), finest_ridge));
    past.fitted = fit_.predict(past.inputs());
  }
  fit_.solve(ridge(fit_.total()));
  output_scaler_ = Scaler(past.outputs());
  output_watch_ = RangeWatch(output_scaler_, past.outputs());
  return past;
}

std::vector<float> Tracker::stretch(Rows inputs) {
  // A kernel or units that were fixed by hand are taken as they are.
  if (options_.gamma || options_.scaling) return {};
  const simd::Matrix weights = mixtures(fit_.weights(), random_);
  std::vector<double> sensitivity(dimension_);
  for (std::size_t t = 0; t < weights.rows(); ++t) {
    std::ranges::transform(sensitivity, fit_.support().sensitivity(weights[t], inputs),
                           sensitivity.begin(), std::plus());
  }
  return relevance(fit_.support().scaler(), std::move(sensitivity), sample_.total());
}

Design Tracker::redesign(const Past& past, const simd::Matrix& observed) {
  const Rows inputs = past.inputs();
  const Scaler scaler = choose_scaler(options_, inputs);
  const std::vector<float> stretches = stretch(inputs);
  const auto support_for = [&](double locality) {
    const double gamma = options_.gamma.value_or(locality / scaler.live_columns());
    return SupportSet(scaler, options_.kernel, gamma, stretches, inputs, options_.budget, random_);
  };
  const bool retune =
      schedule_.tuning_due(sample_.total()) && !(options_.gamma && options_.regularization);
  if (retune) {
    const std::vector<double> shares = shares_of(past.weights);
    const Validation validation{inputs, shares, mixtures(tuning_targets(observed, shares), random_),
                                false};
    tuning_ = tune(tuning_, !options_.gamma, validation, support_for);
  }
  tuned_rows_ = static_cast<double>(sample_.size());
  schedule_.rebuilt(sample_.total(), retune);
  input_watch_ = RangeWatch(scaler, inputs);
  return {support_for(tuning_.locality), inputs, past.weights};
}

void Tracker::restart(const Design& design, simd::Matrix targets) {
  fit_ = RidgeFit(design, std::move(targets), ridge(design.total), batch_limit(options_));
}

RegressorSummary Tracker::summary() const {
  return {schedule_.rows(), fit_.support().size(), schedule_.rebuilds(), fit_.support().gamma(),
          ridge(fit_.total()) / step_gain(loss_)};
}

void Tracker::persist(state::Archive& archive) {
  archive.field("random", random_);
  archive.field("sample", sample_);
  archive.field("fit", fit_);
  archive.field("tuning", tuning_);
  archive.field("tuned_rows", tuned_rows_);
  archive.field("schedule", schedule_);
  archive.field("output_scaler", output_scaler_);
  archive.field("input_watch", input_watch_);
  archive.field("output_watch", output_watch_);
}

}  // namespace pairstream::regress
