#include "pipeline/machine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

namespace pairstream::pipeline {

Machine::Machine(std::size_t dimension, const PipelineOptions& options)
    : drift(dimension, {.false_alarm_rows = options.false_alarm_rows}),
      convergence(dimension, {.seed = options.ranker.seed}),
      delayed(dimension, options.label_delay),
      history(dimension) {}

std::size_t Machine::bytes(std::size_t dimension, const PipelineOptions& options) {
  const std::size_t held =
      options.learning == Learning::failures ? LifeHistory::most_rows : options.label_delay;
  // Fitted to the monitors' heap use: each sensor has its own windows, and a share of the pairs'.
  const std::size_t per_sensor = std::min<std::size_t>(5120 + 200 * dimension, 17920);
  return 12288 + per_sensor * dimension + held * HeldRows::bytes_per_row(dimension);
}

void Machine::arrive(const Observation& observation, bool new_life) {
  if (new_life || observation.reset_baseline) reset_baseline();
  if (new_life) score = rank = missing;
  last_time = observation.time;
}

void Machine::grow_older(const Observation& observation) {
  if (!std::isnan(observation.clock)) {
    if (!std::exchange(clocked, true)) history.clear();  // Its ages were counted in rows.
    age = observation.clock;
  } else if (!clocked && !observation.readings.empty()) {
    ++age;
  }
}

void Machine::watch(Row readings, const Reporter& report) {
  rows.add(report.row);
  for (Event event : drift.update(readings)) {
    std::visit(
        [&](auto& detail) {
          if constexpr (requires { detail.onset; }) detail.onset = rows.stream_row(detail.onset);
        },
        event.detail);
    report(std::move(event.detail));
  }
  for (const Event& event : convergence.update(readings)) report(event.detail);
}

void Machine::reset_baseline() {
  drift.reset_baseline();
  convergence.reset_baseline();
}

void Machine::change_columns(ColumnMap columns) {
  drift.change_columns(columns);
  convergence.change_columns(columns);
  delayed.change_columns(columns);
  history.change_columns(columns);
}

void Machine::persist(state::Archive& archive) {
  const std::size_t dimension = drift.dimension();
  archive.field("drift", drift);
  archive.field("convergence", convergence);
  archive.require(drift.dimension() == dimension && convergence.dimension() == dimension,
                  "a monitor must have the stream's columns");
  archive.field("score", score);
  archive.field("rank", rank);
  archive.field("age", age);
  archive.field("clocked", clocked);
  archive.field("last_time", last_time);
  archive.field("rows", rows);
  archive.field("delayed", delayed);
  archive.field("history", history);
}

}  // namespace pairstream::pipeline
