// The ranker's cost in time and memory, beside dlib's online kernel learners.
#include <fmt/core.h>

#include "dlib_peers.hpp"
#include "pairstream/ranker.hpp"
#include "speed_targets.hpp"
#include "support/heap.hpp"
#include "timing.hpp"

namespace {

using namespace pairstream;
using bench::verdict;
using testing::Dataset;

constexpr std::size_t long_stream = 1'000'000;
constexpr std::size_t peer_rows = 20'000;  // dlib's cost per row is level long before this.

template <class Body>
double nanoseconds_a_row(std::size_t rows, Body body) {
  return 1e9 * bench::best_seconds(3, body) / static_cast<double>(rows);
}

struct Cost {
  double update;
  double score;
};

Cost ranker_cost(const Dataset& data, std::size_t rows, const RankerOptions& options) {
  Ranker ranker(data.width(), options);
  const double update = nanoseconds_a_row(rows, [&] {
    ranker.reset();
    for (std::size_t i = 0; i < rows; ++i) bench::keep(ranker.update(data[i], data.outcomes[i]));
  });
  return {update, nanoseconds_a_row(rows, [&] {
            for (std::size_t i = 0; i < rows; ++i) bench::keep(ranker.score(data[i]));
          })};
}

/// svm_pegasos scoring and then learning each row, and krls predicting from a full dictionary.
Cost dlib_cost(const Dataset& data, std::size_t rows, std::size_t budget) {
  const auto samples = bench::dlib_rows(data.rows().slice(0, rows));
  const double update = nanoseconds_a_row(rows, [&] {
    auto pegasos = bench::pegasos(data.width(), budget);
    for (std::size_t i = 0; i < rows; ++i) {
      bench::keep(pegasos(samples[i]));
      pegasos.train(samples[i], data.outcomes[i]);
    }
  });
  auto krls = bench::krls(data.width(), budget, /*tolerance=*/1e-3);
  for (std::size_t i = 0; i < rows && krls.dictionary_size() < budget; ++i) {
    krls.train(samples[i], data.outcomes[i]);
  }
  return {update, nanoseconds_a_row(rows, [&] {
            for (const auto& sample : samples) bench::keep(krls(sample));
          })};
}

void print_headline(const Dataset& data) {
  const Cost ours = ranker_cost(data, long_stream, {});
  const Cost peer = dlib_cost(data, peer_rows, 128);
  fmt::print(
      "| score and update | {:.0f} ns; `svm_pegasos` {:.0f} ns: {:.0f} times | 25 times | {} |\n",
      ours.update, peer.update, peer.update / ours.update,
      verdict(peer.update >= 25 * ours.update));
  fmt::print("| score | {:.1f} ns; `krls` {:.0f} ns: {:.1f} times | 10 times | {} |\n", ours.score,
             peer.score, peer.score / ours.score, verdict(peer.score >= 10 * ours.score));
  bench::print_forgetting(ranker_cost(data, long_stream, {.half_life = 1000}).update, ours.update);
}

void print_limits(const Dataset& data) {
  using testing::heap;

  std::vector<double> seconds(long_stream);
  const std::size_t before = heap.peak = heap.bytes;
  Ranker ranker(data.width());
  std::size_t between = 0;
  std::size_t stray_allocations = 0;
  for (std::size_t i = 0; i < long_stream; ++i) {
    const std::size_t allocations = heap.allocations;
    const std::uint64_t rebuilds = ranker.summary().rebuilds;
    seconds[i] = bench::best_seconds(1, [&] { ranker.update(data[i], data.outcomes[i]); });
    if (ranker.summary().rebuilds == rebuilds) stray_allocations += heap.allocations - allocations;
    between = std::max(between, heap.bytes - before);
  }
  const auto print_size = [](const char* what, std::size_t bytes, std::size_t limit) {
    fmt::print("| memory {} | {} KiB | {} KiB | {} |\n", what, bytes / 1024, limit,
               verdict(bytes <= limit * 1024));
  };
  print_size("between rebuilds", between, 512);
  print_size("during a rebuild", heap.peak - before, 4096);
  print_size("saved", ranker.save().size(), 256);
  fmt::print("| allocations between rebuilds | {} | 0 | {} |\n", stray_allocations,
             verdict(stray_allocations == 0));
  bench::print_latency(seconds);
}

}  // namespace

int main() {
  const Dataset data = bench::two_classes(long_stream);
  fmt::print("| d = 8, budget 128, 1,000,000 rows | measured | target | |\n|---|---|---|---|\n");
  print_headline(data);
  print_limits(data);
}
