#include "monitor/anomaly/probation.hpp"

#include <algorithm>
#include <cmath>
#include <variant>

#include "fields/events.hpp"

namespace pairstream::anomaly {
namespace {

constexpr double lowest_lead = -2;
constexpr double most_lead = 16;

/// A drift has passed once the sensor's mean since the alarm is halfway back. With few readings it
/// must be further back, because their mean is noisy.
constexpr double least_share_left = 0.5;
constexpr double least_probation_rows = 32;
/// A drift has lasted if this share of it remains after `probation_rows`, or if it has not passed
/// after `most_probation_rows`.
constexpr double clear_share_left = 0.9;
constexpr double probation_rows = 512;
constexpr double most_probation_rows = 1536;

}  // namespace

const DriftEvent* drift_in(const Event& event) {
  const DriftEvent* repeat = std::get_if<RepeatEvent>(&event.detail);
  return repeat != nullptr ? repeat : std::get_if<DriftEvent>(&event.detail);
}

bool Precedents::doubts(double severity, double least_lead, double margin) const {
  return mostly_passed(least_lead) && severity <= margin * largest_passed_;
}

void Precedents::add(bool lasted, double severity) {
  lead_ = std::clamp(lead_ + (lasted ? -1 : 1), lowest_lead, most_lead);
  if (!lasted) largest_passed_ = std::max(largest_passed_, severity);
}

void Precedents::persist(state::Archive& archive) {
  archive.field("lead", lead_);
  archive.field("largest_passed", largest_passed_);
}

bool Probation::can_follow(const Event& event) {
  const DriftEvent* drift = drift_in(event);
  return drift != nullptr && !drift->sensors.empty() && drift->after != drift->before &&
         (drift->kind == DriftKind::level || drift->kind == DriftKind::wear ||
          drift->kind == DriftKind::spread || drift->kind == DriftKind::trend);
}

Probation::Probation(const Event& event, bool of_residual, bool held)
    : of_residual_(of_residual), held_(held) {
  const auto* repeat = std::get_if<RepeatEvent>(&event.detail);
  drift_ = repeat != nullptr ? *repeat : RepeatEvent{std::get<DriftEvent>(event.detail)};
}

Probation::Outcome Probation::update(const Normal& normal, const Trace& trace, Row row) {
  const std::size_t sensor = drift_.sensors.front();
  const double value = of_residual_
                           ? drift_.before + normal.in_own_units(trace.residuals[sensor], sensor)
                           : row[sensor];
  if (!std::isnan(value)) {
    const double gap = value - mean_;
    mean_ += gap / ++readings_;
    squares_ += gap * (value - mean_);
  }
  const bool over = ++rows_ >= most_probation_rows;
  if (readings_ < least_probation_rows) return over ? Outcome::lasted : Outcome::open;
  const double now = drift_.kind == DriftKind::spread ? std::sqrt(squares_ / readings_) : mean_;
  const double left = (now - drift_.before) / (drift_.after - drift_.before);
  if (left < least_share_left * readings_ / (readings_ + least_probation_rows))
    return Outcome::passed;
  return over || (rows_ >= probation_rows && left >= clear_share_left) ? Outcome::lasted
                                                                       : Outcome::open;
}

Event Probation::event(std::uint64_t row) const {
  if (drift_.times > 0) return {row, drift_};
  return {row, static_cast<const DriftEvent&>(drift_)};
}

bool Probation::change_columns(ColumnMap columns) {
  std::vector<std::size_t> sensors;
  for (const std::size_t old : drift_.sensors) {
    const auto place = std::ranges::find(columns, std::optional(old));
    if (place == columns.end() && sensors.empty()) return false;
    if (place != columns.end()) sensors.push_back(place - columns.begin());
  }
  drift_.sensors = std::move(sensors);
  return true;
}

bool Probation::fits(std::size_t dimension) const {
  return !drift_.sensors.empty() && std::ranges::max(drift_.sensors) < dimension;
}

void Probation::persist(state::Archive& archive) {
  archive.field("drift", drift_);
  archive.field("of_residual", of_residual_);
  archive.field("held", held_);
  archive.field("rows", rows_);
  archive.field("readings", readings_);
  archive.field("mean", mean_);
  archive.field("squares", squares_);
}

}  // namespace pairstream::anomaly
