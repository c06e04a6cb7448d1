#include "models/regress/ridge_learner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "adapt/relevance.hpp"
#include "fields/models.hpp"

namespace pairstream::regress {
namespace {

constexpr std::uint64_t rows_per_look = 32;

/// The share of the penalty that a carried fit keeps, so that it is not shrunk twice.
constexpr double carried_ridge_share = 0.03;

/// Past this many targets, tuning looks at random mixtures of them, whose squares sum to the same.
constexpr std::size_t most_mixtures = 8;
/// Targets are cut to this many times their scale, so that one outlier cannot decide a tuning.
constexpr float tuning_limit = 6;

/// The sample keeps rare outcomes in detail. This value serves as the outcome, so that it keeps
/// rows with a rare output, and rows that have an output which most rows lack.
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

/// The factor by which the stream may grow before the next tuning, which is most of a rebuild's
/// cost. There is no wait while the choices still move by whole steps, and the longest once they
/// are stable and the sample has stopped growing.
double rest_after(Tuning before, Tuning after, bool sample_grows) {
  constexpr double whole_locality_step = 2.7;
  constexpr double whole_ridge_step = 4;
  constexpr double slight_locality_step = 1.3;
  constexpr double short_rest = 3;
  constexpr double long_rest = 12;
  const double moved = std::max(after.locality / before.locality, before.locality / after.locality);
  if (moved > whole_locality_step || after.ridge > whole_ridge_step * before.ridge) return 0;
  return sample_grows || moved > slight_locality_step ? short_rest : long_rest;
}

simd::Matrix mixtures(const simd::Matrix& rows, Random& random) {
  simd::Matrix mixed(std::min(rows.rows(), most_mixtures), rows.columns());
  for (std::size_t t = 0; t < rows.rows(); ++t) {
    simd::add(mixed[t % most_mixtures], random.below(2) == 0 ? 1.F : -1.F, rows[t]);
  }
  return mixed;
}

/// The weighted mean of the values that are not missing, or zero.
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

RidgeLearner::RidgeLearner(std::size_t dimension, std::size_t outputs, std::size_t targets,
                           const RegressorOptions& options)
    : loop_(dimension, shared_fields<RankerOptions>(options), 1, outputs),
      loss_(options.loss),
      row_(dimension + outputs),
      fit_(SupportSet(dimension, options.kernel), targets),
      output_scaler_(outputs),
      output_watch_(output_scaler_, {{}, outputs}) {}

void RidgeLearner::stage(Row input, std::span<float> prediction) {
  std::ranges::copy(input, row_.begin());
  fit_.stage(input, prediction);
}

bool RidgeLearner::commit(Row output, std::span<const float> targets) {
  std::ranges::copy(output, &row_[loop_.dimension()]);
  loop_.schedule.count(1);
  if (loop_.schedule.rows() % rows_per_look == 0) {
    loop_.look_at(fit_.support().scaler(), row_);
    if (output_watch_.observe(output_scaler_, output)) loop_.note_departure();
  }
  const bool departed = loop_.advance(
      1, [&](double /*weight*/) { fit_.commit(targets); },
      [&](std::size_t /*i*/) { return std::pair(Row(row_), rarity_class(output)); });
  if (departed) settled_until_ = 0;

  const bool stale = fit_.stale();
  if (!stale && !fit_.full()) return false;
  flush();
  if (loop_.schedule.rebuild_due() && loop_.sample().size() > 0) return true;
  if (stale) fit_.solve(ridge(fit_.total()));
  return false;
}

void RidgeLearner::flush() { fit_.absorb(fading(static_cast<double>(fit_.pending()))); }

double RidgeLearner::ridge(double rows) const {
  if (const auto given = loop_.options().regularization) return step_gain(loss_) * *given;
  return stream_ridge(loop_.tuning().ridge, rows / tuned_rows_);
}

DesignFit RidgeLearner::design_fit(const Design& design) const {
  return {design, loss_, ridge(design.total),
          ridge(std::min(design.total, static_cast<double>(design.size())))};
}

void RidgeLearner::read_sample(Past& past) const {
  past.input_values.clear();
  past.output_values.clear();
  past.weights.resize(loop_.sample().size());
  for (std::size_t i = 0; i < loop_.sample().size(); ++i) {
    const Row row = loop_.sample().row(i);
    past.input_values.insert(past.input_values.end(), row.begin(), row.begin() + loop_.dimension());
    past.output_values.insert(past.output_values.end(), row.begin() + loop_.dimension(), row.end());
    past.weights[i] = loop_.sample().weight(i);
  }
}

Past RidgeLearner::recall() {
  flush();
  Past past{};
  read_sample(past);
  past.whole = loop_.holds(loop_.sample().total());
  fit_.solve(ridge(fit_.total()));
  past.stretch = stretch(past.inputs());
  if (!past.whole) {
    fit_.solve(std::max(carried_ridge_share * ridge(fit_.total()), finest_ridge));
    past.fitted = fit_.predict(past.inputs());
  }
  output_scaler_ = Scaler(past.outputs());
  output_watch_ = RangeWatch(output_scaler_, past.outputs());
  return past;
}

Past RidgeLearner::change_columns(ColumnMap columns) {
  Past past = recall();
  loop_.change_columns(columns);
  row_.resize(loop_.sample().rows().width());
  settled_until_ = 0;
  read_sample(past);
  past.stretch.clear();
  return past;
}

std::vector<float> RidgeLearner::stretch(Rows inputs) {
  if (!loop_.weighs_columns()) return {};
  const SupportSet& support = fit_.support();
  return relevance(support.scaler(),
                   support.sensitivity(mixtures(fit_.weights(), loop_.random), inputs),
                   loop_.sample().total());
}

Design RidgeLearner::redesign(const Past& past, const simd::Matrix& observed) {
  const Rows inputs = past.inputs();
  const double total = loop_.sample().total();
  const Adaptation::Tuner tuner = [&](Tuning before, bool free_locality, const auto& support_for) {
    const std::vector<double> shares = shares_of(past.weights);
    const Validation validation{inputs, shares,
                                mixtures(tuning_targets(observed, shares), loop_.random), false};
    const Tuning after = tune(before, free_locality, validation, support_for);
    tuned_rows_ = static_cast<double>(inputs.size());
    if (!loop_.options().half_life) settled_until_ = rest_after(before, after, past.whole) * total;
    return after;
  };
  const bool tunes = loop_.begin_rebuild(total, total >= settled_until_);
  return {loop_.choose_support(loop_.choose_scaler(inputs), past.stretch, inputs,
                               tunes ? tuner : nullptr),
          inputs, past.weights};
}

void RidgeLearner::restart(const Design& design, simd::Matrix targets) {
  fit_ = RidgeFit(design, std::move(targets), ridge(design.total));
}

bool RidgeLearner::has_whole_outputs() const {
  for (std::size_t i = 0; i < loop_.sample().size(); ++i) {
    const Row output = loop_.sample().row(i).subspan(loop_.dimension());
    if (!std::ranges::all_of(output, [](double value) { return std::isfinite(value); }))
      return false;
  }
  return true;
}

RegressorSummary RidgeLearner::summary() const {
  return {loop_.schedule.rows(), fit_.support().size(), loop_.schedule.rebuilds(),
          fit_.support().gamma(), ridge(fit_.total()) / step_gain(loss_)};
}

void RidgeLearner::persist(state::Archive& archive) {
  archive.contents(loop_);
  archive.field("fit", fit_);
  archive.field("tuned_rows", tuned_rows_);
  archive.field("settled_until", settled_until_);
  archive.field("output_scaler", output_scaler_);
  archive.field("output_watch", output_watch_);
}

}  // namespace pairstream::regress
