#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "pipeline/stream_state.hpp"

namespace pairstream::pipeline {
namespace {

class WeightedMean {
 public:
  void add(std::optional<double> value, double weight) {
    if (!value) return;
    sum_ += weight * *value;
    weight_ += weight;
  }
  [[nodiscard]] std::optional<double> value() const { return if_known(sum_ / weight_); }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

/// One summary for the models of many keys.
ModelSummary pool_models(const std::vector<const KeyTable::Entry*>& keys) {
  ModelSummary all;
  WeightedMean running;
  WeightedMean rolling;
  WeightedMean gamma;
  WeightedMean regularization;
  for (const auto* entry : keys) {
    const auto& model = entry->second.model;
    if (!model) continue;
    const ModelSummary one = (*model)->summary();
    const auto weight = static_cast<double>(one.ranker.learned);
    running.add(one.concordance, weight);
    rolling.add(one.rolling_concordance, weight);
    gamma.add(one.ranker.gamma, weight);
    regularization.add(one.ranker.regularization, weight);
    all.ranker.learned += one.ranker.learned;
    all.ranker.support += one.ranker.support;
    all.ranker.rebuilds += one.ranker.rebuilds;
    all.replacements += one.replacements;
    all.concept_ready |= one.concept_ready;
    all.influence_ready |= one.influence_ready;
    all.history.use = std::max(all.history.use, one.history.use);
    all.history.unordered_rows += one.history.unordered_rows;
    all.relearning |= one.relearning;
    all.influential.insert(all.influential.end(), one.influential.begin(), one.influential.end());
  }
  all.concordance = running.value();
  all.rolling_concordance = rolling.value();
  all.ranker.gamma = gamma.value().value_or(0);
  all.ranker.regularization = regularization.value().value_or(0);
  std::ranges::sort(all.influential, {}, [](const InfluentialRow& entry) {
    return std::pair(-entry.influence, entry.row);
  });
  all.influential.resize(std::min(all.influential.size(), InfluenceOptions{}.top));
  return all;
}

KeySummary summarise_monitors(std::string_view name, const Key& key) {
  const KeyState& machine = *key.state;
  const DriftSummary drift = machine.watch.drift().summary();
  const AnomalySummary anomaly = machine.watch.anomaly().summary();
  return {.key = std::string(name),
          .rows = machine.watch.rows(),
          .last_row = key.last_row,
          .last_time = machine.last_time,
          .score = if_known(machine.score),
          .rank = if_known(machine.rank),
          .status = key.status,
          .stale = key.stale,
          .ready = drift.ready,
          .baseline_distance = drift.baseline_distance,
          .convergence = machine.watch.convergence().state(),
          .drifts = machine.watch.drifts(drift),
          .anomalies = anomaly.anomalies,
          .anomaly = anomaly.recent_score,
          .last_sequence = key.sequence ? (*key.sequence)->last() : std::nullopt};
}

}  // namespace

KeySummary StreamState::summarise(std::string_view name, const Key& key) const {
  KeySummary summary = summarise_monitors(name, key);
  if (const MonitoredRanker* model = key.model ? &**key.model : learn.shared_model()) {
    model->answers().explain(key.state->answers, model->serving(), options.answers, schema.columns,
                             summary);
  }
  return summary;
}

StreamSummary StreamState::summary() const {
  StreamSummary all;
  all.counts = counts;
  all.pending = learn.pending();
  all.expected_false_alarms = static_cast<double>(counts.watched) / options.false_alarm_rows;
  all.keys = keys->size();
  if (shaper() != nullptr && shaper()->summary().readings > 0) all.shape = shaper()->summary();
  for (const auto& [name, key] : *keys) {
    const Convergence convergence = key.state->watch.convergence().state();
    all.pending += key.state->unlabelled.pending();
    all.ready += key.state->watch.drift().summary().ready;
    all.stale += key.stale;
    if (!fleet && key.sequence) all.last_sequence = (*key.sequence)->last();
    all.alerting += key.state->answers.alert.raised();
    all.converging += convergence == Convergence::converging;
    all.not_converging += convergence == Convergence::not_converging;
  }
  if (const MonitoredRanker* model = learn.shared_model()) {
    all.model = model->summary();
  } else if (options.learning != Learning::none) {
    all.model = pool_models(keys_where([](const Key&) { return true; }));
  }
  return all;
}

std::optional<double> StreamState::rolling_concordance() const {
  if (const MonitoredRanker* model = learn.shared_model()) return model->rolling_concordance();
  constexpr std::size_t sampled_keys = 16;
  const auto owners = keys_where([](const Key& key) { return key.model.has_value(); });
  WeightedMean mean;
  for (const auto* entry : std::span(owners).last(std::min(owners.size(), sampled_keys))) {
    if (const auto& own = entry->second.model) mean.add((*own)->rolling_concordance(), 1);
  }
  return mean.value();
}

std::vector<KeySummary> StreamState::top(const TopOptions& wanted) const {
  std::vector<KeySummary> list;
  for (const auto& [name, key] : *keys) {
    if (wanted.ended || !has_ended(key.status)) list.push_back(summarise_monitors(name, key));
  }
  // Keys with no value come last, and ties are ordered by name.
  std::ranges::sort(list, {}, [&](const KeySummary& key) {
    // A key from a checkpoint that had no anomaly scores has only its distance.
    const auto& unusual = key.anomaly ? key.anomaly : key.baseline_distance;
    const auto& value = options.learning == Learning::none ? unusual : key.score;
    const double place = value.value_or(0) * (wanted.lowest ? 1 : -1);
    return std::tuple(!value, place, std::string_view(key.key));
  });
  list.resize(std::min(list.size(), wanted.count));
  for (KeySummary& key : list) key = summarise(key.key, known(key.key));
  return list;
}

}  // namespace pairstream::pipeline
