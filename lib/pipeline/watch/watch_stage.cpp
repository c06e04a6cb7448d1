#include "pipeline/watch/watch_stage.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "state/kinds.hpp"

namespace pairstream::pipeline {

WatchStage::WatchStage(std::size_t dimension, const PipelineOptions& options,
                       const ColumnRoles& roles, bool pooled)
    : pooled_(pooled),
      words_(roles.words),
      anomaly_(dimension, anomaly_options(options, roles)),
      drift_(dimension, {.false_alarm_rows = options.false_alarm_rows, .relations = false}),
      convergence_(dimension, {.seed = options.ranker.seed}) {
  if (pooled_) anomaly_.join_pool();
}

std::size_t WatchStage::bytes(std::size_t dimension, const PipelineOptions& options) {
  // Fitted to the heap use.
  return 12288 + 2560 * std::max<std::size_t>(dimension, 8) +
         anomaly::Watcher::bytes(dimension, !options.given.empty());
}

void WatchStage::pass(Row readings, Row held, const anomaly::PoolAccess& pool,
                      const Reporter& report, Step& step) {
  rows_.add(report.row);
  times_.add(rows(), report.time);
  std::vector<Event> found;
  const AnomalyScore score = anomaly_.update(rows(), without_words(readings), held, pool, found);
  step.anomaly = score.score;
  step.anomaly_rank = score.rank;
  step.sensor = score.sensor;
  if (!found.empty()) relay_own(found, report);
  const Row adjusted = with_words(anomaly_.for_drift(readings), readings);
  if (adjusted.empty()) return;
  for (Event event : drift_.update(adjusted)) {
    if (anomaly_.admit(event, readings, pool)) {
      relay(std::move(event), report);
    } else {
      withheld_drifts_ += std::holds_alternative<DriftEvent>(event.detail);
    }
  }
  for (const Event& event : convergence_.update(adjusted)) relay(event, report);
}

void WatchStage::finish(const Reporter& report) {
  const std::vector<double> unknown(drift_.dimension(), missing);
  std::vector<Event> found;
  for (Event& event : drift_.finish()) {
    if (anomaly_.admit(event, unknown, {})) found.push_back(std::move(event));
  }
  anomaly_.finish(found);
  relay_own(found, report);
}

Row WatchStage::without_words(Row readings) {
  if (words_.empty()) return readings;
  scratch_.assign(readings.begin(), readings.end());
  for (const std::size_t j : words_) scratch_[j] = missing;
  return scratch_;
}

Row WatchStage::with_words(Row adjusted, Row readings) {
  if (words_.empty() || adjusted.empty()) return adjusted;
  scratch_.assign(adjusted.begin(), adjusted.end());
  for (const std::size_t j : words_) scratch_[j] = readings[j];
  return scratch_;
}

void WatchStage::relay_own(std::span<Event> events, const Reporter& report) {
  for (Event& event : events) {
    other_drifts_ += std::holds_alternative<DriftEvent>(event.detail);
    relay(std::move(event), report);
  }
}

void WatchStage::learn_baseline(Rows rows) {
  std::vector<double> for_drift;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    anomaly_.learn(without_words(rows[i]));
    const Row adjusted = with_words(anomaly_.for_drift(rows[i]), rows[i]);
    for_drift.insert(for_drift.end(), adjusted.begin(), adjusted.end());
  }
  drift_.learn({for_drift, rows.width()});
}

void WatchStage::relay(Event event, const Reporter& report) const {
  std::visit(
      [&](auto& detail) {
        if constexpr (requires { detail.onset_time; }) {
          detail.onset_time = times_.at(detail.onset, rows());
        }
        if constexpr (requires { detail.onset; }) detail.onset = rows_.stream_row(detail.onset);
      },
      event.detail);
  report(std::move(event.detail));
}

void WatchStage::locate(Footprint& footprint) const {
  footprint.add(this, sizeof *this);
  anomaly_.locate(footprint);
  footprint.add(rows_.frontier(), 1);
  pairstream::locate(convergence_, footprint);
  pairstream::locate(drift_, footprint);
}

void WatchStage::reset_baseline() {
  anomaly_.reset_baseline();
  if (pooled_) anomaly_.join_pool();
  drift_.reset_baseline();
  convergence_.reset_baseline();
}

void WatchStage::change_columns(ColumnMap columns, const ColumnRoles& roles) {
  words_ = roles.words;
  drift_.change_columns(columns);
  if (!anomaly_.change_columns(columns, roles.given)) drift_.reset_baseline();
  convergence_.change_columns(columns);
}

void WatchStage::persist(state::Archive& archive) {
  const std::size_t dimension = drift_.dimension();
  // Default for a checkpoint without the option: its drift monitor watches relations.
  if (archive.loading()) drift_ = DriftMonitor(dimension);
  archive.field("drift", drift_);
  archive.field("convergence", convergence_);
  archive.require(drift_.dimension() == dimension && convergence_.dimension() == dimension,
                  "a monitor must have the stream's columns");
  archive.field("anomaly", anomaly_);
  archive.field("other_drifts", other_drifts_);
  archive.field("withheld_drifts", withheld_drifts_);
  archive.field("rows", rows_);
  archive.field("times", times_);
}

}  // namespace pairstream::pipeline
