// The ranker's memory, allocations and slowest calls.
#include <fmt/format.h>

#include "latency.hpp"
#include "pairstream/ranker.hpp"
#include "support/heap.hpp"
#include "timing.hpp"

namespace {

using namespace pairstream;
using testing::Dataset;

constexpr std::size_t long_stream = 1'000'000;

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
  const auto print_size = [](const char* what, std::size_t bytes) {
    fmt::print("| memory {} | {} KiB |\n", what, bytes / 1024);
  };
  print_size("between rebuilds", between);
  print_size("during a rebuild", heap.peak - before);
  print_size("saved", ranker.save().size());
  fmt::print("| allocations between rebuilds | {} |\n", stray_allocations);
  bench::print_latency(seconds);
}

}  // namespace

int main() {
  const Dataset data = bench::two_classes(long_stream);
  fmt::print("| d = 8, budget 128, 1,000,000 rows | measured |\n|---|---|\n");
  print_limits(data);
}
