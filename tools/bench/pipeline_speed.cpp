// What the monitors cost, each alone and all together, and the whole pipeline beside dlib.
#include <fmt/format.h>

#include "dlib_peers.hpp"
#include "latency.hpp"
#include "pairstream/concept_monitor.hpp"
#include "pairstream/pipeline.hpp"
#include "support/heap.hpp"
#include "timing.hpp"

namespace {

using namespace pairstream;
using testing::Dataset;

constexpr std::size_t rows = 1'000'000;
constexpr std::size_t peer_rows = 20'000;

struct Cost {
  double nanoseconds = 0;
  double kibibytes = 0;
};

/// Of an object that `make` builds and `feed` gives each row to.
template <class Make, class Feed>
Cost measure(const char* what, Make make, Feed feed, std::size_t count = rows) {
  std::size_t bytes = 0;
  const double seconds = bench::best_seconds(3, [&] {
    const std::size_t before = testing::heap.bytes;
    auto object = make();
    for (std::size_t i = 0; i < count; ++i) bench::keep(feed(object, i));
    bytes = testing::heap.bytes - before;
  });
  const Cost cost{1e9 * seconds / static_cast<double>(count), static_cast<double>(bytes) / 1024};
  fmt::print("| {} | {:.0f} | {:.1f} |\n", what, cost.nanoseconds, cost.kibibytes);
  return cost;
}

Cost measure_monitors(const Dataset& data) {
  std::vector<RankerStep> steps;
  Ranker ranker(data.width());
  steps.reserve(rows);
  for (std::size_t i = 0; i < rows; ++i) steps.push_back(ranker.update(data[i], data.outcomes[i]));

  const auto readings = [&](auto& monitor, std::size_t i) { return monitor.update(data[i]); };
  const auto ranks = [&](auto& monitor, std::size_t i) {
    return monitor.update(steps[i].rank, data.outcomes[i]);
  };
  const auto pulls = [&](auto& monitor, std::size_t i) {
    return monitor.update(steps[i].influence);
  };
  Cost total;
  for (const Cost& part :
       {measure(
            "drift", [&] { return DriftMonitor(data.width()); }, readings),
        measure(
            "convergence", [&] { return ConvergenceMonitor(data.width()); }, readings),
        measure(
            "concept", [] { return ConceptMonitor(); }, ranks),
        measure("influence", [] { return InfluenceMonitor(); }, pulls)}) {
    total = {total.nanoseconds + part.nanoseconds, total.kibibytes + part.kibibytes};
  }
  return total;
}

/// Each row waits under an id for a hundred more.
void print_slowest_wide_call() {
  constexpr std::size_t delay = 100;
  const Dataset data = testing::autoregressive(50'000, 200, 0.9, testing::curved, 0.3, /*seed=*/1);
  Pipeline pipeline(data.width());
  double slowest = 0;
  for (std::size_t i = 0; i < data.size(); ++i) {
    slowest = std::max(slowest, bench::best_seconds(1, [&] {
                         pipeline.update({.readings = data[i], .id = std::to_string(i)});
                         if (i >= delay)
                           pipeline.label(std::to_string(i - delay), data.outcomes[i - delay]);
                       }));
  }
  fmt::print("| slowest call at 200 sensors, with ids | {:.1f} ms |\n", 1e3 * slowest);
}

}  // namespace

int main() {
  const Dataset data = bench::two_classes(rows);
  const auto learn = [&](auto& model, std::size_t i) {
    return model.update(data[i], data.outcomes[i]);
  };

  fmt::print("| d = 8, 1,000,000 rows | ns a row | KiB |\n|---|---|---|\n");
  const Cost monitors = measure_monitors(data);
  const Cost ranker = measure("the ranker alone", [] { return Ranker(8); }, learn);
  measure(
      "a pipeline with no model", [] { return Pipeline(8, {.learning = Learning::none}); }, learn);
  const Cost whole = measure("the whole pipeline", [] { return Pipeline(8); }, learn);
  const Cost faded = measure(
      "the same with a half-life of 1,000",
      [] { return Pipeline(8, {.ranker = {.half_life = 1000}}); }, learn);
  const auto samples = bench::dlib_rows(data.rows().slice(0, peer_rows));
  const Cost peer = measure(
      "dlib's `svm_pegasos`, scoring and learning", [] { return bench::pegasos(8, 128); },
      [&](auto& pegasos, std::size_t i) {
        bench::keep(pegasos(samples[i]));
        return pegasos.train(samples[i], data.outcomes[i]);
      },
      peer_rows);

  const double added = whole.nanoseconds - ranker.nanoseconds;
  fmt::print("\n| | measured |\n|---|---|\n");
  fmt::print("| the four monitors' time | {:.0f} ns |\n", monitors.nanoseconds);
  fmt::print("| all that the pipeline adds to the ranker | {:.0f} ns |\n", added);
  fmt::print("| the four monitors' memory | {:.1f} KiB |\n", monitors.kibibytes);
  fmt::print("| the whole pipeline beside `svm_pegasos` | {:.0f} times as fast |\n",
             peer.nanoseconds / whole.nanoseconds);
  bench::print_forgetting(faded.nanoseconds, whole.nanoseconds);
  Pipeline pipeline(8);
  std::vector<double> seconds(rows);
  for (std::size_t i = 0; i < rows; ++i)
    seconds[i] = bench::best_seconds(1, [&] { learn(pipeline, i); });
  bench::print_latency(seconds);
  print_slowest_wide_call();
}
