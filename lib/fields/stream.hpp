#pragma once

#include <array>

#include "fields/anomaly.hpp"
#include "fields/answers.hpp"
#include "fields/drift.hpp"
#include "fields/monitors.hpp"
#include "fields/shape.hpp"
#include "pairstream/stream.hpp"

// Pipeline and Fleet.
namespace pairstream {

constexpr auto words_for(Learning /*any*/) { return std::array{"outcomes", "failures", "none"}; }

void each_field(Is<PipelineOptions> auto& options, auto&& visit) {
  visit({"learning"}, options.learning);
  each_field(options.ranker, visit);
  visit({"relearn", "the new model that is learned after a concept drift", Topic::learning},
        options.relearn);
  visit({"false_alarm_rows", "Rows per false drift alarm", Topic::monitoring},
        options.false_alarm_rows);
  visit({"anomaly_rows", "Rows per false anomaly", Topic::monitoring}, options.anomaly_rows);
  visit({"given", "Operating conditions, which explain the other sensors", Topic::monitoring},
        options.given);
  visit({"label_delay", "Each outcome is that of the row N earlier, in the same key",
         Topic::learning},
        options.label_delay);
  visit({"max_pending", "Most rows that wait", Topic::learning}, options.max_pending);
  visit(
      {"max_wait", "Longest that a row waits, in seconds or the time's own unit", Topic::learning},
      options.max_wait);
  each_field(options.shape, visit);
  visit({"history", "each key's earlier rows: score each row alone", Topic::learning},
        options.history);
  each_field(options.answers, visit);
}

void each_field(Is<FleetOptions> auto& options, auto&& visit) {
  const auto limit = [](const char* name, const char* help) {
    return Field{.name = name, .help = help, .topic = Topic::fleet, .adjustable = true};
  };
  visit({"model_per_key", "Give each key its own model", Topic::learning}, options.model_per_key);
  visit({"pool", "the judging of young keys by what is normal for the fleet", Topic::fleet},
        options.pool);
  visit({.name = "max_bytes", .adjustable = true}, options.max_bytes);
  visit(limit("stale_rows", "A key silent for N rows is stale"), options.stale_rows);
  visit(limit("stale_time", "Likewise in seconds, or the time's own unit"), options.stale_time);
  visit(limit("drop_rows", "Forget a key silent for N rows"), options.drop_rows);
}

/// The outputs of a row. A column position stands for that sensor.
void each_field(Is<Step> auto& step, auto&& visit) {
  visit({"row", "Counts from 1, over all keys. Zero for a replay."}, step.row);
  visit({"score", "From before any learning. NaN where there is none."}, step.score);
  visit({"rank", "The share of the stream that scores lower."}, step.rank);
  visit({"replayed", "The row had been taken before, and was skipped."}, step.replayed);
  visit({"anomaly", "How unusual the readings are: about 1 if ordinary, and at most 30."},
        step.anomaly);
  visit({"anomaly_rank", "The share of the key's earlier rows that were less unusual."},
        step.anomaly_rank);
  visit({"sensor", "The position of the column most to blame for the anomaly score."}, step.sensor);
  each_outlook_field(step, visit);
  visit({"shares", "Each column's signed share of the score, less a typical row's."}, step.shares);
}

void each_field(Is<ModelSummary> auto& model, auto&& visit) {
  each_field(model.ranker, visit);
  visit({"concordance"}, model.concordance);
  visit({"rolling_concordance"}, model.rolling_concordance);
  visit({"concept_ready"}, model.concept_ready);
  visit({"influence_ready"}, model.influence_ready);
  visit({"relearning"}, model.relearning);
  visit({"replacements"}, model.replacements);
  visit({"influential"}, model.influential);
  each_field(model.history, visit);
}

void each_field(Is<KeySummary> auto& key, auto&& visit) {
  visit({"key"}, key.key);
  visit({"score"}, key.score);
  visit({"rank"}, key.rank);
  visit({"rows"}, key.rows);
  visit({"last_row"}, key.last_row);
  visit({"last_time"}, key.last_time);
  visit({"status"}, key.status);
  visit({"stale"}, key.stale);
  visit({"ready"}, key.ready);
  visit({"baseline_distance"}, key.baseline_distance);
  visit({"convergence"}, key.convergence);
  visit({"drifts"}, key.drifts);
  each_outlook_field(key, visit);
  visit({"shares"}, key.shares);
  visit({"alerting"}, key.alerting);
  visit({"anomalies"}, key.anomalies);
  visit({"anomaly"}, key.anomaly);
  visit({.name = "last_sequence", .sparse = true}, key.last_sequence);
}

void each_field(Is<StreamCounts> auto& counts, auto&& visit) {
  visit({"rows"}, counts.rows);
  visit({"rejected"}, counts.rejected);
  visit({"replayed"}, counts.replayed);
  visit({"stopped"}, counts.stopped);
  visit({"watched"}, counts.watched);
  visit({"labelled"}, counts.labelled);
  visit({"expired"}, counts.expired);
  visit({"unmatched"}, counts.unmatched);
  visit({"failures"}, counts.failures);
  visit({"removals"}, counts.removals);
  visit({"restarts"}, counts.restarts);
  visit({"drifts"}, counts.drifts);
  visit({"repeats"}, counts.repeats);
  visit({"anomalies"}, counts.anomalies);
  visit({"concept_drifts"}, counts.concept_drifts);
  visit({"influence_alarms"}, counts.influence_alarms);
  visit({"dropped_keys"}, counts.dropped_keys);
  visit({"unlearned_outcomes"}, counts.unlearned_outcomes);
  visit({"unlearned_failures"}, counts.unlearned_failures);
  visit({"doubtful"}, counts.doubtful);
  visit({"late"}, counts.late);
  visit({"refused"}, counts.refused);
}

void each_field(Is<StreamSummary> auto& summary, auto&& visit) {
  each_field(summary.counts, visit);
  visit({"pending"}, summary.pending);
  visit({"expected_false_alarms"}, summary.expected_false_alarms);
  visit({"keys"}, summary.keys);
  visit({"ready"}, summary.ready);
  visit({"stale"}, summary.stale);
  visit({"converging"}, summary.converging);
  visit({"not_converging"}, summary.not_converging);
  visit({"alerting"}, summary.alerting);
  visit({"model"}, summary.model);
  visit({.name = "shape", .sparse = true}, summary.shape);
  visit({.name = "last_sequence", .sparse = true}, summary.last_sequence);
}

}  // namespace pairstream
