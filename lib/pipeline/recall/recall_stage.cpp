#include "pipeline/recall/recall_stage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/remap.hpp"

namespace pairstream::pipeline {
namespace {

/// The clipping limit of simd::update_means, in units of noise. The score is never clipped: it is
/// already bounded, and it is the only term that keeps a sensor's one-row pulses.
constexpr double spike_reach = 8;
constexpr double score_reach = 1e250;
constexpr double greatest_age = 1e30;
/// In usual intervals. A row that is only a little late does not break the history.
constexpr double long_gap = 64;
constexpr double long_leap_back = 4;
constexpr double interval_rows = 16;

}  // namespace

RecallStage::RecallStage(HistoryLayout layout)
    : layout_(layout),
      sensor_means_(layout.sensors * simd::mean_parts),
      history_(layout.width(), missing_term) {}

std::size_t RecallStage::bytes(HistoryLayout layout) {
  return sizeof(RecallStage) + layout.sensors * simd::mean_parts * sizeof(double) +
         layout.width() * sizeof(float);
}

void RecallStage::grow_older(double clock, bool has_readings) {
  if (std::isnan(clock)) {
    if (!clocked() && has_readings && rows_ > 0) ++age_;
    return;
  }
  const double step = clock - std::exchange(last_clock_, clock);
  if (!clocked()) {
    age_ = interval_ = 0;
    return;
  }
  if (!std::isfinite(step)) return;
  age_ = std::clamp(age_ + step, 0.0, greatest_age);
  if (step < -long_leap_back * interval_ || (interval_ > 0 && step > long_gap * interval_)) {
    start_afresh();
  }
  if (step <= 0) return;
  interval_ +=
      interval_ > 0 ? (std::min(step, long_gap * interval_) - interval_) / interval_rows : step;
}

void RecallStage::take(Row readings, double score, Ages ages) {
  rows_ = std::min<std::size_t>(rows_ + 1, 2);
  if (!layout_.recalls) {
    history_[HistoryLayout::score] = static_cast<float>(score);
    return;
  }
  simd::update_means(readings.first(layout_.sensors), spike_reach, sensor_means_.data(),
                     &history_[HistoryLayout::first_level]);
  simd::update_means({&score, 1}, score_reach, score_means_.data(),
                     &history_[HistoryLayout::score]);
  if (ages == Ages::none) return;
  history_[HistoryLayout::age] =
      clocked() == (ages == Ages::by_clock) ? static_cast<float>(age_) : missing_term;
  history_[HistoryLayout::age_roots] = std::sqrt(history_[HistoryLayout::age]);
  history_[HistoryLayout::age_roots + 1] = std::sqrt(history_[HistoryLayout::age_roots]);
}

void RecallStage::locate(Footprint& footprint) const {
  footprint.add(sensor_means_);
  footprint.add(history_);
}

void RecallStage::start_afresh() {
  score_means_ = {};
  std::ranges::fill(sensor_means_, 0.0);
  rows_ = 0;
}

void RecallStage::change_columns(ColumnMap columns) {
  const std::size_t old_sensors = layout_.sensors;
  remap(history_, layout_.change_columns(columns), missing_term);
  simd::Aligned<double> means;
  for (std::size_t part = 0; part < simd::mean_parts; ++part) {
    for (const auto old : columns.first(layout_.sensors)) {
      means.push_back(old && old_sensors > 0 ? sensor_means_[part * old_sensors + *old] : 0);
    }
  }
  sensor_means_ = std::move(means);
}

void RecallStage::persist(state::Archive& archive) {
  archive.field("score_means", std::span(score_means_));
  archive.field("sensor_means", std::span(sensor_means_));
  archive.field("history", std::span(history_));
  archive.field("rows", rows_);
  archive.field("age", age_);
  archive.field("last_clock", last_clock_);
  archive.field("interval", interval_);
  archive.require(age_ >= 0 && age_ <= greatest_age, "an age must be finite");
}

}  // namespace pairstream::pipeline
