// A fleet's accuracy from failures alone, and its cost at 10,000 keys.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include "pairstream/checkpoint_file.hpp"
#include "pairstream/pipeline.hpp"
#include "support/heap.hpp"
#include "support/streams.hpp"
#include "support/turbofans.hpp"
#include "timing.hpp"

namespace {

using namespace pairstream;
using testing::Dataset;
using testing::heap;

constexpr std::size_t key_count = 10'000;
constexpr std::size_t rows_per_key = 600;

void print_turbofans() {
  constexpr std::uint64_t seeds = 10;
  const Dataset data = testing::read_dataset("cmapss_fd001");
  fmt::print(
      "| C-MAPSS, 29 engines held out | concordance (least of 10 seeds) | same age | age alone |\n"
      "|---|---|---|---|\n");
  for (const bool removals : {false, true}) {
    testing::TurbofanResult mean;
    double least = 1;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const auto result = testing::turbofans(data, removals, seed);
      mean = {mean.concordance + result.concordance / seeds, result.by_age,
              mean.same_age + result.same_age / seeds};
      least = std::min(least, result.concordance);
    }
    fmt::print("| {} | {:.3f} ({:.3f}) | {:.3f} | {:.3f} |\n",
               removals ? "half of the 67 removed" : "67 failures", mean.concordance, least,
               mean.same_age, mean.by_age);
  }
}

/// Rows of many keys, which come in a new random order in each round.
class Feed {
 public:
  Feed() : order_(key_count * rows_per_key) {
    Random random(1);
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const std::size_t place = i % key_count;
      order_[i] = place;
      std::swap(order_[i], order_[i - random.below(place + 1)]);
    }
    for (std::size_t k = 0; k < key_count; ++k) names_.push_back(fmt::format("pump-{}", k));
  }

  [[nodiscard]] std::size_t size() const { return order_.size(); }
  [[nodiscard]] std::size_t key(std::size_t i) const { return order_[i]; }

  /// A key's rows are a stretch of one long stream. Every hundredth key shifts half way.
  [[nodiscard]] Observation operator[](std::size_t i) {
    const std::size_t round = i / key_count;
    const std::size_t at = key(i) * stagger + round;
    std::ranges::copy(data_[at], readings_.begin());
    if (key(i) % 100 == 0 && round >= rows_per_key / 2) readings_[0] += 10;
    return {.readings = readings_, .outcome = data_.outcomes[at], .key = names_[key(i)]};
  }

 private:
  static constexpr std::size_t stagger = 1;  // Keeps the feed itself in cache.
  Dataset data_ =
      testing::autoregressive(key_count * stagger + rows_per_key, 8, 0.5, testing::curved, 0.3, 1);
  std::vector<std::uint32_t> order_;
  std::vector<std::string> names_;
  std::vector<double> readings_ = std::vector<double>(8);
};

double nanoseconds_a_row(Stream& stream, Feed& feed) {
  const double seconds = bench::best_seconds(2, [&] {
    stream.reset();
    const bool takes_keys = stream.fleet_options().has_value();
    for (std::size_t i = 0; i < feed.size(); ++i) {
      Observation row = feed[i];
      if (!takes_keys) row.key = {};
      bench::keep(stream.update(row));
    }
  });
  return 1e9 * seconds / static_cast<double>(feed.size());
}

void print_saving(Fleet& fleet, Feed& feed, std::size_t fleet_bytes) {
  const double pause = bench::best_seconds(3, [&] { bench::keep(Fleet(fleet)); });
  fmt::print("| pause to save | {:.1f} ms |\n", 1e3 * pause);
  const CheckpointFile file(std::filesystem::temp_directory_path() / "pairstream-fleets.state");
  const auto peak_of = [&](const auto& work) {
    const std::size_t before = heap.peak = heap.bytes;
    work();
    return 1 + static_cast<double>(heap.peak - before) / static_cast<double>(fleet_bytes);
  };
  double seconds = 0;
  const double idle =
      peak_of([&] { seconds = bench::best_seconds(1, [&] { Stream::save_to(file, fleet); }); });
  fmt::print("| saving to a file | {:.1f} s, with {:.2f} times the memory |\n", seconds, idle);
  const double busy = peak_of([&] {
    Fleet copy = fleet;
    seconds = bench::best_seconds(1, [&] {
      for (std::size_t i = 0; i < key_count; ++i) bench::keep(fleet.update(feed[i]));
    });
    Stream::save_to(file, std::move(copy));
  });
  fmt::print(
      "| if every key reports before it is written | {:.1f} µs for each, {:.2f} times the memory "
      "|\n",
      1e6 * seconds / key_count, busy);
  Bytes saved = read_checkpoint(file.path());
  std::filesystem::remove(file.path());
  fmt::print("| checkpoint | {} MB |\n", saved.size() / 1'000'000);
  const double start = bench::cpu_seconds();
  Fleet resumed = Fleet::load(saved);
  const double loading = bench::cpu_seconds() - start;
  for (std::size_t i = 0; i < key_count; ++i) bench::keep(resumed.update(feed[i]));
  saved = {};
  const bool same = resumed.save() == fleet.save();
  fmt::print("| resumed in {:.1f} s, then fed on | {} bytes |\n", loading,
             same ? "the same" : "other");
}

void print_costs(Feed& feed) {
  Pipeline single(8);
  const double alone = nanoseconds_a_row(single, feed);
  const std::size_t before = heap.bytes;
  Fleet fleet(8);
  const double together = nanoseconds_a_row(fleet, feed);
  const std::size_t bytes = heap.bytes - before;
  fmt::print("| memory | {} MB |\n", bytes / 1'000'000);
  fmt::print("| speed | {:.0f} ns a row; one stream {:.0f} ns: {:.2f} of it |\n", together, alone,
             alone / together);
  print_saving(fleet, feed, bytes);
}

/// An event with its row numbers left out, since a key alone numbers its rows otherwise.
auto unnumbered(StreamEvent event) {
  std::visit(
      [](auto& detail) {
        if constexpr (requires { detail.onset; }) detail.onset = 0;
      },
      event.detail);
  return event.detail;
}

void print_independence(Feed& feed) {
  const PipelineOptions watch{.learning = Learning::none};
  Fleet fleet(8, watch, {.pool = false});
  std::vector<Pipeline> alone(key_count, Pipeline(8, watch));
  std::size_t events = 0;
  std::size_t differing = 0;
  for (std::size_t i = 0; i < feed.size(); ++i) {
    const Observation row = feed[i];
    const Step step = fleet.update(row);
    events += step.events.size();
    differing += !std::ranges::equal(step.events, alone[feed.key(i)].update(row).events, {},
                                     unnumbered, unnumbered);
  }
  fmt::print("| rows whose events differ from the key's alone | {} ({} events) |\n", differing,
             events);
}

}  // namespace

int main() try {
  print_turbofans();
  fmt::print("\n| 10,000 keys, d = 8, 600 rows each | measured |\n|---|---|\n");
  Feed feed;
  print_costs(feed);
  print_independence(feed);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
