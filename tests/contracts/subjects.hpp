#pragma once

#include <array>
#include <cmath>
#include <string>
#include <tuple>

#include "pairstream/anomaly_monitor.hpp"
#include "pairstream/concept_monitor.hpp"
#include "pairstream/conditional_embedding.hpp"
#include "pairstream/convergence_monitor.hpp"
#include "pairstream/drift_monitor.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/influence_monitor.hpp"
#include "pairstream/mean_embedding.hpp"
#include "pairstream/pair_model.hpp"
#include "pairstream/pipeline.hpp"
#include "pairstream/ranker.hpp"
#include "pairstream/regressor.hpp"

// Every stateful class behind one face, for the shared tests and the checkpoint fuzzer. A new class
// adds a Subject and joins the list at the end.
//
// `blank()` makes a small one. `feed` shows it row number `n` and returns a number that depends on
// all that it has seen, or NaN if it has nothing to say yet.
namespace pairstream::testing {

inline constexpr std::size_t subject_sensors = 3;
inline constexpr std::size_t subject_budget = 16;

template <class T>
struct Subject;

template <>
struct Subject<Ranker> {
  static Ranker blank() { return Ranker(subject_sensors, {.budget = subject_budget}); }
  static double feed(Ranker& ranker, std::size_t /*n*/, Row row, double outcome) {
    return ranker.update(row, outcome).score;
  }
};

template <>
struct Subject<PairModel> {
  static PairModel blank() { return PairModel(subject_sensors, {.budget = subject_budget}); }
  static double feed(PairModel& model, std::size_t /*n*/, Row row, double outcome) {
    model.update(row, outcome);
    return model.compare(row, std::array{0.0, 0.0, 20.0});
  }
};

template <>
struct Subject<Regressor> {
  static Regressor blank() { return Regressor(subject_sensors, 1, {.budget = subject_budget}); }
  static double feed(Regressor& regressor, std::size_t /*n*/, Row row, double outcome) {
    double prediction = 0;
    regressor.update(row, {&outcome, 1}, {&prediction, 1});
    return prediction;
  }
};

template <>
struct Subject<ConditionalEmbedding> {
  static ConditionalEmbedding blank() {
    return ConditionalEmbedding(
        subject_sensors, 1,
        {.regressor = {.budget = subject_budget}, .output_budget = subject_budget});
  }
  static double feed(ConditionalEmbedding& embedding, std::size_t /*n*/, Row row, double outcome) {
    embedding.update(row, {&outcome, 1});
    return embedding.probability_above(row, 0);
  }
};

template <>
struct Subject<Forecaster> {
  static Forecaster blank() {
    return Forecaster(subject_sensors, {.regressor = {.budget = subject_budget}});
  }
  static double feed(Forecaster& forecaster, std::size_t /*n*/, Row row, double /*outcome*/) {
    return forecaster.update(row).value.front();
  }
};

template <>
struct Subject<MeanEmbedding> {
  static MeanEmbedding blank() { return MeanEmbedding(subject_sensors); }
  static double feed(MeanEmbedding& embedding, std::size_t /*n*/, Row row, double /*outcome*/) {
    embedding.update(row);
    return embedding.evaluate(row);
  }
};

template <>
struct Subject<DriftMonitor> {
  static DriftMonitor blank() { return DriftMonitor(subject_sensors); }
  static double feed(DriftMonitor& monitor, std::size_t /*n*/, Row row, double /*outcome*/) {
    monitor.update(row);
    return monitor.summary().baseline_distance.value_or(missing);
  }
};

template <>
struct Subject<AnomalyMonitor> {
  static AnomalyMonitor blank() { return AnomalyMonitor(subject_sensors, {.given = {1}}); }
  static double feed(AnomalyMonitor& monitor, std::size_t /*n*/, Row row, double /*outcome*/) {
    monitor.update(row);
    return monitor.summary().recent_score.value_or(missing);
  }
};

template <>
struct Subject<ConvergenceMonitor> {
  static ConvergenceMonitor blank() { return ConvergenceMonitor(subject_sensors); }
  static double feed(ConvergenceMonitor& monitor, std::size_t /*n*/, Row row, double /*outcome*/) {
    monitor.update(row);
    return monitor.summary().distance.value_or(missing);
  }
};

template <>
struct Subject<ConceptMonitor> {
  static ConceptMonitor blank() { return ConceptMonitor(); }
  static double feed(ConceptMonitor& monitor, std::size_t /*n*/, Row row, double outcome) {
    monitor.update(row.front(), outcome);
    return monitor.summary().usual_concordance.value_or(missing);
  }
};

template <>
struct Subject<InfluenceMonitor> {
  static InfluenceMonitor blank() { return InfluenceMonitor(); }
  static double feed(InfluenceMonitor& monitor, std::size_t /*n*/, Row row, double /*outcome*/) {
    monitor.update(std::abs(row.front()));
    return monitor.summary().threshold.value_or(missing);
  }
};

template <>
struct Subject<Pipeline> {
  static Pipeline blank() {
    return Pipeline(subject_sensors, {.ranker = {.budget = subject_budget}, .label_delay = 2});
  }
  static double feed(Pipeline& pipeline, std::size_t n, Row row, double outcome) {
    return pipeline
        .update({.readings = row, .outcome = outcome, .sequence = static_cast<std::int64_t>(n)})
        .score;
  }
};

template <>
struct Subject<Fleet> {
  static Fleet blank() {
    return Fleet(subject_sensors,
                 {.learning = Learning::failures, .ranker = {.budget = subject_budget}});
  }
  static double feed(Fleet& fleet, std::size_t n, Row row, double /*outcome*/) {
    const Status status = n % 101 == 100 ? Status::failed : Status::running;
    return fleet.update({.readings = row, .key = n % 2 == 0 ? "even" : "odd", .status = status})
        .score;
  }
};

using Subjects = std::tuple<Ranker, PairModel, Regressor, ConditionalEmbedding, Forecaster,
                            MeanEmbedding, DriftMonitor, ConvergenceMonitor, ConceptMonitor,
                            InfluenceMonitor, Pipeline, Fleet, AnomalyMonitor>;

/// Feeds rows `first` to `end` of one fixed stream, and returns the last answer.
template <class T>
double feed_rows(T& object, std::size_t first, std::size_t end) {
  double answer = missing;
  for (std::size_t n = first; n < end; ++n) {
    const auto t = static_cast<double>(n);
    const std::array<double, subject_sensors> row{std::sin(0.9 * t), std::sin(0.031 * t),
                                                  20 + std::cos(t * t)};
    answer = Subject<T>::feed(object, n, row, row[0] * row[1] + row[0]);
  }
  return answer;
}

}  // namespace pairstream::testing
