#include "stream/metrics.hpp"

#include <fmt/format.h>
#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <initializer_list>
#include <mutex>
#include <utility>
#include <vector>

#include "errors.hpp"
#include "input/text.hpp"
#include "options/address.hpp"
#include "output/console.hpp"

namespace pairstream::cli {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;
using SystemClock = std::chrono::system_clock;

prometheus::ClientMetric sample(double value) {
  prometheus::ClientMetric metric;
  metric.counter.value = value;
  metric.gauge.value = value;
  return metric;
}

MetricFamily counter(const std::string& name, std::uint64_t count, const char* help) {
  return {"pairstream_" + name + "_total", help, MetricType::Counter, {sample(count)}};
}

MetricFamily gauge(const std::string& name, double value, const char* help) {
  return {"pairstream_" + name, help, MetricType::Gauge, {sample(value)}};
}

MetricFamily convergence_states(const StreamSummary& summary) {
  MetricFamily family{"pairstream_convergence_state",
                      "Keys in each state; one stream is one key.",
                      MetricType::Gauge,
                      {}};
  for (const auto& [state, keys] : std::initializer_list<std::pair<const char*, std::size_t>>{
           {"converging", summary.converging},
           {"not_converging", summary.not_converging},
           {"undecided", summary.keys - summary.converging - summary.not_converging}}) {
    family.metric.push_back(sample(keys));
    family.metric.back().label = {{"state", state}};
  }
  return family;
}

std::vector<MetricFamily> families_of(const StreamSummary& summary) {
  const StreamCounts& counts = summary.counts;
  std::vector families{
      counter("rows", counts.rows, "Rows taken, bad ones included and replays not."),
      counter("bad_rows", counts.rejected, "Rows that could not be used."),
      counter("replayed_rows", counts.replayed, "Replays skipped since this process started."),
      counter("labelled_rows", counts.labelled, "Rows that met their outcome."),
      counter("expired_rows", counts.expired, "Rows that gave up waiting for their outcome."),
      counter("drifts", counts.drifts, "Drifts in the readings."),
      counter("repeats", counts.repeats, "Changes in the readings that had come before."),
      counter("concept_drifts", counts.concept_drifts, "Changes in how readings bear on outcomes."),
      counter("influence_alarms", counts.influence_alarms, "Rows that pulled the model too hard."),
      counter("anomalies", counts.anomalies, "Short excursions in the readings."),
      counter("refused_rows", counts.refused, "Rows whose key found no room under the memory cap."),
      counter("doubtful_rows", counts.doubtful, "Rows taken though they may have been replays."),
      counter("dropped_readings", summary.shape.value_or(ShaperSummary()).dropped,
              "Single readings and outcomes that came too late for any row."),
      gauge("keys", summary.keys, "Keys in memory."),
      gauge("ready_keys", summary.ready, "Keys whose drift monitor is able to see a change."),
      gauge("stale_keys", summary.stale, "Keys that have gone silent."),
      gauge("alerting_keys", summary.alerting, "Keys whose alert has not been cleared."),
      convergence_states(summary)};
  if (summary.model) {
    families.push_back(gauge("rolling_concordance",
                             summary.model->rolling_concordance.value_or(missing),
                             "Share of recent pairs ordered rightly; NaN if there is no pair."));
  }
  return families;
}

/// The web server would take a bare port, or an empty host, to mean every interface.
std::string listening_address(const std::string& text) {
  const auto address = split_address(text.find(':') == std::string::npos ? ":" + text : text);
  if (!address || !address->port) {
    throw InvalidOptions(fmt::format("--metrics: {} is not PORT or HOST:PORT", quote(text)));
  }
  std::string host = address->host;
  if (host.empty() || host == "localhost") host = "127.0.0.1";
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return fmt::format("{}:{}", host, *address->port);
}

prometheus::Exposer listen_on(const std::string& address) {
  try {
    return prometheus::Exposer(address);
  } catch (const std::exception&) {
    throw IoError(fmt::format(
        "--metrics: cannot listen on {}; the port is taken, or the host is not this one", address));
  }
}

}  // namespace

class Metrics::Snapshot final : public prometheus::Collectable {
 public:
  std::vector<MetricFamily> Collect() const override {
    const std::scoped_lock lock(mutex);
    if (!summary)
      return {};  // After a zero, Prometheus would take the saved counts for new events.
    std::vector<MetricFamily> families = families_of(*summary);
    if (saved_at) {
      const std::chrono::duration<double> age = SystemClock::now() - *saved_at;
      families.push_back(gauge("checkpoint_age_seconds", age.count(), "Since the last save."));
    }
    return families;
  }

  mutable std::mutex mutex;
  std::optional<StreamSummary> summary;
  std::optional<SystemClock::time_point> saved_at;
};

class Metrics::Server {
 public:
  explicit Server(const std::string& address) : exposer(listen_on(address)) {
    exposer.RegisterCollectable(snapshot);
    say(fmt::format("metrics are at http://{}:{}/metrics", address.substr(0, address.rfind(':')),
                    exposer.GetListeningPorts().at(0)));
  }

  std::shared_ptr<Snapshot> snapshot = std::make_shared<Snapshot>();
  prometheus::Exposer exposer;
};

Metrics::Metrics(const std::string& address)
    : server_(std::make_unique<Server>(listening_address(address))) {}

Metrics::~Metrics() = default;

void Metrics::publish(const StreamSummary& summary) {
  const std::scoped_lock lock(server_->snapshot->mutex);
  server_->snapshot->summary = summary;
}

void Metrics::publish_checkpoint(std::optional<SystemClock::time_point> saved_at) {
  const std::scoped_lock lock(server_->snapshot->mutex);
  server_->snapshot->saved_at = saved_at;
}

}  // namespace pairstream::cli
