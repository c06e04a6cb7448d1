#include "monitor/anomaly/normal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/remap.hpp"

namespace pairstream::anomaly {
namespace {

namespace usual = channels::usual;

constexpr double first_fit_rows = 32;
constexpr double growth_between_fits = 0.2;
constexpr double most_rows_between_fits = 16384;
constexpr double largest_step = 1e12;
constexpr float least_allowance = 2.5;
/// After a refit, the weight of a residual's statistics is multiplied by its ratio of new to old
/// variance, raised to this power.
constexpr float forgetting_power = 2;

/// The standard score that chance alone gives about one sensor in each row.
float allowance_for(std::size_t dimension) {
  return std::max(least_allowance, std::sqrt(2 * std::log(static_cast<float>(dimension))) - 1);
}

/// Sets any centres and inverse scales that are still unset. Returns whether all are now set.
bool find_units(Row row, std::span<double> centres, std::span<double> inverse_scales) {
  bool all = true;
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (inverse_scales[j] != 0) continue;
    if (std::isnan(centres[j])) centres[j] = row[j];
    const double inverse = 1 / std::abs(row[j] - centres[j]);
    if (std::isnormal(inverse)) inverse_scales[j] = inverse;
    all &= std::isnormal(inverse);
  }
  return all;
}

}  // namespace

Trace::Trace(std::size_t dimension)
    : recent(dimension),
      held(dimension),
      readings(held.size(), static_cast<float>(missing)),
      residuals(simd::padded(dimension), static_cast<float>(missing)) {}

void Trace::locate(Footprint& footprint) const {
  footprint.add(recent);
  footprint.add(held);
  footprint.add(readings);
  footprint.add(residuals);
}

void Trace::change_columns(ColumnMap columns) {
  recent.change_columns(columns);
  held.change_columns(columns);
  readings.assign(held.size(), static_cast<float>(missing));
  residuals.assign(simd::padded(columns.size()), static_cast<float>(missing));
}

void Trace::persist(state::Archive& archive) {
  archive.field("age", age);
  archive.field("recent", recent);
  archive.field("held", held);
}

Normal::Normal(std::span<const double> centres, std::span<const double> inverse_scales,
               double least_ridge)
    : centres_(centres.begin(), centres.end()),
      inverse_scales_(inverse_scales.begin(), inverse_scales.end()),
      usual_(dimension()),
      relations_(in_column_order(dimension())),
      grouping_(dimension()),
      least_ridge_(least_ridge),
      allowance_(allowance_for(dimension())) {}

const channels::Totals& Normal::judge(Row row, Trace& trace) {
  if (!has_units_) has_units_ = find_units(row, centres_, inverse_scales_);
  return compare({row, centres_.data(), inverse_scales_.data()}, trace);
}

const channels::Totals& Normal::compare(const channels::Input& input, Trace& trace) const {
  ++trace.age;
  const auto [whole, beyond] =
      channels::take(usual_.data(), input, trace.readings, trace.held.data());
  relations_.explain(trace.readings, {trace.held.data(), dimension()}, whole, trace.residuals);
  channels::Totals& totals = trace.totals;
  channels::judge(usual_.data(), trace.pass(), allowance_, totals);
  // Where steps often reach `farthest`, a row far beyond it must still stand out. A sensor that has
  // drifted out there slowly makes no such step.
  const float size = std::max(beyond, totals.beyond);
  if (float& step = totals.evidence[channels::spans.size()];
      size > 0 && step > channels::farthest / 2) {
    step = std::sqrt(size * channels::farthest);
  }
  return totals;
}

double Normal::score(Row row, const Trace* past) const {
  Trace trace = past != nullptr ? *past : Trace(dimension());
  if (past == nullptr) trace.age = 1;  // Then only the first span is judged.
  std::vector<double> centres = centres_;
  std::vector<double> inverse_scales = inverse_scales_;
  find_units(row, centres, inverse_scales);
  const float score = compare({row, centres.data(), inverse_scales.data()}, trace).score;
  if (past != nullptr) return score;
  double sum = 0;
  double count = 0;
  for (std::size_t j = 0; j < row.size(); ++j) {
    for (const auto series : {channels::reading, channels::residual}) {
      const float size = std::abs(standard(trace, channels::channel(series, 0), j));
      if (size == 0 ||
          std::isnan((series == channels::reading ? trace.readings : trace.residuals)[j]))
        continue;
      sum += std::pow(std::min(size, channels::farthest), 2);
      ++count;
    }
  }
  return count > 0 ? sum / count : 0;
}

bool Normal::learn(Trace& trace, float rows, bool learn_relations) {
  alignas(64) std::array<float, max_dimension> scratch;
  channels::learn(usual_.data(), trace.pass(), rows, scratch.data());
  if (!learn_relations) return false;
  relations_.learn({trace.held.data(), dimension()}, scratch, rows);
  rows_ += rows;
  if (rows_ >= std::max(next_fit_, first_fit_rows)) refit();
  if (dimension() <= most_in_group) return false;
  for (std::size_t j = 0; j < dimension(); ++j)
    scratch[j] = trace.held.at(0, j) - usual(usual::mean, j);
  auto better = grouping_.observe(scratch, relations_.membership());
  if (better) regroup(std::move(*better));
  return better.has_value();
}

void Normal::refit() {
  next_fit_ = rows_ + std::min(growth_between_fits * rows_, most_rows_between_fits);
  const std::vector<float> gains = relations_.fit(least_ridge_);
  // The residuals of a much worse fit say little about those to come.
  for (std::size_t j = 0; j < dimension(); ++j) {
    for (std::size_t span = 0; span < channels::spans.size(); ++span) {
      usual_.at(usual::weight + channels::channel(channels::residual, span), j) *=
          std::pow(gains[j], forgetting_power);
    }
  }
}

void Normal::regroup(Membership membership) {
  relations_ = Relations(std::move(membership));
  rows_ = next_fit_ = 0;
  for (std::size_t j = 0; j < dimension(); ++j) {
    for (std::size_t span = 0; span < channels::spans.size(); ++span) {
      const std::size_t c = channels::channel(channels::residual, span);
      usual_.at(usual::weight + c, j) = usual_.at(usual::inverse_sd + c, j) = 0;
    }
  }
}

void Normal::set_resolution(std::size_t sensor, double step) {
  const double size = std::min(step * inverse_scales_[sensor], largest_step);
  usual_.at(usual::rounding, sensor) = static_cast<float>(size * size / 12);
}

float Normal::standard(const Trace& trace, std::size_t channel, std::size_t sensor) const {
  if (static_cast<float>(trace.age) <= channels::spans[channels::span_of(channel)]) return 0;
  return (trace.recent.at(channels::recent::smoothed + channel, sensor) -
          usual(usual::mean + channel, sensor)) *
         usual(usual::inverse_sd + channel, sensor);
}

double Normal::in_own_units(double difference, std::size_t sensor) const {
  return inverse_scales_[sensor] > 0 ? difference / inverse_scales_[sensor] : 0;
}

double Normal::expected(const Trace& trace, std::size_t sensor) const {
  const float explained = trace.readings[sensor] - trace.residuals[sensor];
  return centres_[sensor] +
         in_own_units(std::isnan(explained) ? usual(usual::mean, sensor) : explained, sensor);
}

void Normal::locate(Footprint& footprint, bool learning) const {
  footprint.add(centres_);
  footprint.add(inverse_scales_);
  footprint.add(usual_.data(),
                (learning ? usual::fields : usual::weight) * channels::tile * sizeof(float));
  relations_.locate(footprint, learning);
}

void Normal::change_columns(ColumnMap columns) {
  remap(centres_, columns, missing);
  remap(inverse_scales_, columns, 0.0);
  has_units_ = false;
  usual_.change_columns(columns);
  grouping_ = Grouping(dimension());
  allowance_ = allowance_for(dimension());
  regroup(in_column_order(dimension()));
}

void Normal::persist(state::Archive& archive) {
  archive.field("centres", std::span(centres_));
  archive.field("inverse_scales", std::span(inverse_scales_));
  archive.field("usual", usual_);
  archive.field("relations", relations_);
  if (dimension() > most_in_group) archive.field("grouping", grouping_);
  archive.field("rows", rows_);
  archive.field("next_fit", next_fit_);
}

}  // namespace pairstream::anomaly
