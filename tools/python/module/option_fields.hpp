#pragma once

#include "pairstream/concept_monitor.hpp"
#include "pairstream/conditional_embedding.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/mean_embedding.hpp"
#include "pairstream/robustness.hpp"
#include "pairstream/simulate.hpp"
#include "pairstream/simulate_fleet.hpp"
#include "pairstream/stream.hpp"

// Each option under its keyword, with nested structs laid flat. pairstream/types.py gives their
// types, and a test holds the two lists together.
namespace pairstream::python {

void visit_model_fields(const auto& visit, auto& options) {
  visit("budget", options.budget);
  visit("gamma", options.gamma);
  visit("regularization", options.regularization);
  visit("scaling", options.scaling);
  visit("half_life", options.half_life);
  visit("kernel", options.kernel.shape);
  visit("linear", options.kernel.linear);
  visit("loss", options.loss);
  visit("seed", options.seed);
}

void visit_fields(const auto& visit, RankerOptions& options) {
  visit_model_fields(visit, options);
  visit("regularization_decay", options.regularization_decay);
}

void visit_fields(const auto& visit, PairModelOptions& options) {
  visit("form", options.form);
  visit_model_fields(visit, options);
  visit("regularization_decay", options.regularization_decay);
}

void visit_fields(const auto& visit, RegressorOptions& options) {
  visit_model_fields(visit, options);
}

void visit_fields(const auto& visit, ConditionalEmbeddingOptions& options) {
  visit("output_budget", options.output_budget);
  visit_fields(visit, options.regressor);
}

void visit_fields(const auto& visit, ForecasterOptions& options) {
  visit("lags", options.lags);
  visit("horizon", options.horizon);
  visit("coverage", options.coverage);
  visit("max_step", options.max_step);
  visit("max_bytes", options.max_bytes);
  visit_fields(visit, options.regressor);
}

void visit_fields(const auto& visit, SolverOptions& options) {
  visit("max_pairs", options.max_pairs);
  visit("tolerance", options.tolerance);
  visit("max_iterations", options.max_iterations);
}

void visit_fields(const auto& visit, BootstrapOptions& options) {
  visit("level", options.level);
  visit("replicates", options.replicates);
  visit("block_length", options.block_length);
  visit("refit", options.refit);
  visit("seed", options.seed);
}

void visit_fields(const auto& visit, DriftOptions& options) {
  visit("false_alarm_rows", options.false_alarm_rows);
}

void visit_fields(const auto& visit, ConceptOptions& options) {
  visit("false_alarm_rows", options.false_alarm_rows);
}

void visit_fields(const auto& visit, ConvergenceOptions& options) { visit("seed", options.seed); }

void visit_fields(const auto& visit, InfluenceOptions& options) { visit("top", options.top); }

void visit_fields(const auto& visit, MeanEmbeddingOptions& options) {
  visit("features", options.features);
  visit("gamma", options.gamma);
  visit("scaling", options.scaling);
  visit("seed", options.seed);
}

void visit_fields(const auto& visit, PipelineOptions& options) {
  visit("learning", options.learning);
  visit_fields(visit, options.ranker);
  visit("false_alarm_rows", options.false_alarm_rows);
  visit("relearn", options.relearn);
  visit("label_delay", options.label_delay);
  visit("max_pending", options.max_pending);
}

void visit_fields(const auto& visit, FleetOptions& options) {
  visit("model_per_key", options.model_per_key);
  visit("max_bytes", options.max_bytes);
  visit("stale_rows", options.stale_rows);
  visit("stale_time", options.stale_time);
  visit("drop_rows", options.drop_rows);
}

void visit_fields(const auto& visit, SimulatorOptions& options) {
  visit("sensors", options.sensors);
  visit("rho", options.rho);
  visit("seed", options.seed);
}

void visit_fields(const auto& visit, Change& change) {
  visit("kind", change.kind);
  visit("row", change.row);
  visit("size", change.size);
  visit("sensor", change.sensor);
  visit("until", change.until);
}

void visit_fields(const auto& visit, FleetSimulatorOptions& options) {
  visit("machines", options.machines);
  visit("sensors", options.sensors);
  visit("seed", options.seed);
}

}  // namespace pairstream::python
