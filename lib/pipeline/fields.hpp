#pragma once

// Each struct's plain fields, listed once for checkpoints, JSON and comparisons alike.
// `visit` is called with a field's name and with that field of each struct given.
namespace pairstream::pipeline {

/// All but `learning` and `ranker`.
template <class Visit, class... Options>
void visit_options(const Visit& visit, Options&... options) {
  visit("false_alarm_rows", options.false_alarm_rows...);
  visit("relearn", options.relearn...);
  visit("label_delay", options.label_delay...);
  visit("max_pending", options.max_pending...);
}

/// All but `scaling`, `kernel` and `loss`.
template <class Visit, class... Options>
void visit_ranker_options(const Visit& visit, Options&... options) {
  visit("budget", options.budget...);
  visit("gamma", options.gamma...);
  visit("regularization", options.regularization...);
  visit("half_life", options.half_life...);
  visit("seed", options.seed...);
}

template <class Visit, class... Options>
void visit_fleet_options(const Visit& visit, Options&... options) {
  visit("model_per_key", options.model_per_key...);
  visit("max_bytes", options.max_bytes...);
  visit("stale_rows", options.stale_rows...);
  visit("stale_time", options.stale_time...);
  visit("drop_rows", options.drop_rows...);
}

template <class Visit, class Counts>
void visit_counts(const Visit& visit, Counts& counts) {
  visit("rows", counts.rows);
  visit("rejected", counts.rejected);
  visit("replayed", counts.replayed);
  visit("stopped", counts.stopped);
  visit("watched", counts.watched);
  visit("labelled", counts.labelled);
  visit("expired", counts.expired);
  visit("unmatched", counts.unmatched);
  visit("failures", counts.failures);
  visit("removals", counts.removals);
  visit("restarts", counts.restarts);
  visit("drifts", counts.drifts);
  visit("concept_drifts", counts.concept_drifts);
  visit("influence_alarms", counts.influence_alarms);
  visit("dropped_keys", counts.dropped_keys);
}

}  // namespace pairstream::pipeline
