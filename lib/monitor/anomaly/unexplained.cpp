#include "monitor/anomaly/unexplained.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <numeric>
#include <utility>
#include <variant>

#include "monitor/anomaly/findings.hpp"
#include "state/kinds.hpp"

namespace pairstream::anomaly {
namespace {

using channels::channel;

/// Before this age the fits change too much for their residuals to have a baseline.
constexpr double least_adoption_age = 512;
/// Up to this age the residuals are learned as normal, and raise no events.
constexpr double least_judged_age = 2048;
constexpr std::uint64_t rows_between_adoptions = 256;
/// A residual is watched if it has less than this share of the sensor's variance, out of sample.
constexpr float most_unexplained_share = 0.8;
/// A sensor is named if it has this share of the strongest candidate's evidence.
constexpr float candidate_share = 0.7;
/// The factor by which a residual must have grown for its relation to have changed.
constexpr double least_loosening = 1.3;
constexpr float least_link = 0.1;
/// With less evidence than this the channels cannot locate the change, so the drift monitor's own
/// sensors are named.
constexpr float telling_evidence = 16;

/// The sum of the squared standard scores of the sensor's slower channels.
float lasting_evidence(const Normal& normal, const Trace& trace, std::size_t sensor) {
  float sum = 0;
  for (std::size_t series = 0; series < channels::series_count; ++series) {
    const float score = normal.standard(trace, channel(series, channels::slowest), sensor);
    sum += score * score;
  }
  return std::isnan(sum) ? 0 : sum;
}

bool is_in_spread(const DriftEvent& drift) {
  return drift.kind == DriftKind::spread || drift.kind == DriftKind::dynamics;
}

/// Stuck sensors and gaps are left to the readings' monitor, and a smaller residual is not a fault.
bool is_of_concern(const DriftEvent& drift) {
  if (is_in_spread(drift)) return drift.after >= least_loosening * drift.before;
  return drift.kind != DriftKind::stuck && drift.kind != DriftKind::gaps;
}

}  // namespace

void Unexplained::adopt_explained(const Normal& normal, std::uint64_t age) {
  std::vector<bool> watched(normal.dimension());
  for (const std::size_t j : sensors_) watched[j] = true;
  std::vector<std::optional<std::size_t>> columns(sensors_.size());
  std::iota(columns.begin(), columns.end(), 0);
  for (std::uint32_t j = 0; j < normal.dimension(); ++j) {
    constexpr std::size_t c = channel(channels::residual, 0);
    if (!watched[j] && normal.usual(channels::usual::weight + c, j) >= least_adoption_age / 2 &&
        normal.usual(channels::usual::variance + c, j) <
            most_unexplained_share * normal.usual(channels::usual::variance, j) &&
        normal.relations().share(j) < most_unexplained_share) {
      sensors_.push_back(j);
    }
  }
  if (sensors_.size() == columns.size()) return;
  columns.resize(sensors_.size());
  if (monitor_) {
    monitor_->change_columns(columns);
  } else {
    monitor_.emplace(sensors_.size(),
                     DriftOptions{.false_alarm_rows = false_alarm_rows_, .relations = false});
    rows_before_ = age - 1;
  }
}

void Unexplained::gather(const Normal& normal, const Trace& trace) {
  if (trace.age % rows_between_adoptions == 0 && trace.age >= least_adoption_age && !drifted()) {
    adopt_explained(normal, trace.age);
  }
  if (!monitor_) return;
  residuals_.resize(sensors_.size());
  last_.resize(sensors_.size());
  for (std::size_t k = 0; k < sensors_.size(); ++k) {
    const float residual = trace.residuals[sensors_[k]];
    // Skip a repeated residual: its group's readings are constant, so only a refit could move it.
    const bool still = std::exchange(last_[k], residual) == residual;
    residuals_[k] = std::isinf(residual) || still ? missing : residual;
  }
}

void Unexplained::learn(const Normal& normal, const Trace& trace) {
  gather(normal, trace);
  if (!monitor_) return;
  monitor_->learn({residuals_, residuals_.size()});
  ++rows_before_;
}

void Unexplained::update(const Normal& normal, const Trace& trace, Row row,
                         std::vector<Event>& events) {
  if (trace.age <= least_judged_age) {
    learn(normal, trace);
    return;
  }
  gather(normal, trace);
  if (monitor_) relay(monitor_->update(residuals_), normal, trace, row, events);
}

void Unexplained::finish(const Normal& normal, const Trace& trace, Row row,
                         std::vector<Event>& events) {
  if (monitor_ && trace.age > least_judged_age)
    relay(monitor_->finish(), normal, trace, row, events);
}

void Unexplained::relay(std::span<const Event> found, const Normal& normal, const Trace& trace,
                        Row row, std::vector<Event>& events) {
  for (const Event& event : found) {
    std::visit(
        [&]<class Detail>(Detail detail) {
          if constexpr (std::derived_from<Detail, DriftEvent>) {
            if (!is_of_concern(detail)) return;
            translate(detail, normal, trace, row);
            drifted_ = true;
            events.push_back({trace.age, std::move(detail)});
          } else if constexpr (std::same_as<Detail, RecoveredEvent>) {
            for (std::size_t& sensor : detail.sensors) sensor = sensors_[sensor];
            if (std::exchange(drifted_, false)) events.push_back({trace.age, std::move(detail)});
          }
        },
        event.detail);
  }
}

/// A fault in one sensor moves the residuals of all the sensors that it helps to predict. Its own
/// residual moves most, in standard deviations, and its reading moves too. In a tie, all are named.
std::vector<std::size_t> Unexplained::suspects(const DriftEvent& drift, const Normal& normal,
                                               const Trace& trace) const {
  const std::size_t seen = sensors_[drift.sensors.front()];
  const Relations& relations = normal.relations();
  std::vector<std::pair<float, std::size_t>> candidates;
  for (const std::size_t j : relations.group_of(seen)) {
    if (j == seen || relations.link(seen, j) >= least_link) {
      candidates.emplace_back((drifted_ ? fresh_blame : lasting_evidence)(normal, trace, j), j);
    }
  }
  std::ranges::sort(candidates, std::greater());
  const float least = std::max(telling_evidence, candidate_share * candidates.front().first);
  std::vector<std::size_t> sensors;
  for (const auto& [evidence, j] : candidates) {
    if (evidence >= least) sensors.push_back(j);
  }
  if (!sensors.empty()) return sensors;
  for (const std::size_t k : drift.sensors) sensors.push_back(sensors_[k]);
  for (const auto& [evidence, j] : candidates) {
    if (relations.link(seen, j) >= candidate_share && std::ranges::count(sensors, j) == 0) {
      sensors.push_back(j);
    }
  }
  return sensors;
}

void Unexplained::translate(DriftEvent& drift, const Normal& normal, const Trace& trace,
                            Row row) const {
  const std::size_t seen = sensors_[drift.sensors.front()];
  drift.sensors = suspects(drift, normal, trace);
  drift.onset += rows_before_;
  if (is_in_spread(drift)) {
    drift.kind = DriftKind::relation;
    drift.before = normal.in_own_units(drift.before, seen);
    drift.after = normal.in_own_units(drift.after, seen);
    return;
  }
  const bool measured_here = drift.sensors.front() == seen;
  describe_shift(drift, normal, trace, row,
                 measured_here ? std::optional(drift.after - drift.before) : std::nullopt);
}

void Unexplained::locate(Footprint& footprint) const {
  if (!monitor_) return;
  footprint.add(sensors_);
  footprint.add(last_);
  footprint.add(residuals_);
  pairstream::locate(*monitor_, footprint);
}

void Unexplained::persist(state::Archive& archive, std::size_t dimension) {
  archive.field("sensors", sensors_);
  archive.field("monitor", monitor_, DriftMonitor(1));
  archive.require(sensors_.size() == (monitor_ ? monitor_->dimension() : 0) &&
                      std::ranges::all_of(sensors_, [&](std::size_t j) { return j < dimension; }),
                  "each residual must be of one of the sensors");
  archive.field("last", last_);
  archive.field("rows_before", rows_before_);
  archive.field("drifted", drifted_);
}

}  // namespace pairstream::anomaly
