#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "anomaly/scenes.hpp"
#include "pairstream/pipeline.hpp"

namespace pairstream::testing {
namespace {

/// Adds a load, which the last column stands for, to these sensors.
RowFault shared_load(std::vector<std::size_t> sensors, std::uint64_t until = UINT64_MAX) {
  return [=](std::uint64_t n, std::span<double> row) {
    for (const std::size_t j : sensors)
      row[j] += 10 * row[row.size() - (n < until || j != sensors[0] ? 1 : 2)];
    row[row.size() - 1] = row[row.size() - 2] = 0;
  };
}

}  // namespace

TEST_CASE("the expected reading is the regression on the other sensors") {
  Simulator simulator({.process = "correlated", .rho = 0});
  AnomalyMonitor monitor(4);
  std::array<double, 4> expected{};
  for (int n = 0; n < 20000; ++n) monitor.update(simulator.next().readings);
  monitor.update(std::array{0.0, 2.0, 1.0, 0.0}, expected);
  CHECK(expected[0] == doctest::Approx(0.8 * 2).epsilon(0.06));
  CHECK(std::abs(expected[2]) < 0.1);
}

TEST_CASE("an offset that the load hides is one drift, and names its sensor first") {
  const Watched run = watch_faults({.process = "ar", .sensors = 6, .rho = 0.5}, 9000,
                                   {shared_load({0, 1, 2, 3}), offset(2, 3, 6000)});
  const auto drifts = only<DriftEvent>(run.events);
  REQUIRE(drifts.size() == 1);
  CHECK(drifts[0].sensors == std::vector<std::size_t>{2});
  CHECK(drifts[0].row > 6000);
  CHECK(drifts[0].row < 6100);
  CHECK(drifts[0].after - drifts[0].before == doctest::Approx(3).epsilon(0.4));
}

TEST_CASE("a sensor whose offsets have come and gone does not delay another's drift") {
  const Watched run = watch_faults({.process = "ar", .sensors = 6, .rho = 0.5}, 13'000,
                                   {shared_load({0, 1, 2, 3}), offset(2, 4, 5000, 100),
                                    offset(2, -4, 8000, 100), offset(1, 3, 12'000)});
  CHECK(std::ranges::count_if(run.events, [](const Event& event) {
          const auto* drift = std::get_if<DriftEvent>(&event.detail);
          return drift != nullptr && drift->sensors[0] == 1 && event.row < 12'100;
        }) == 1);
}

TEST_CASE("where two sensors only disagree, both are named") {
  const Watched run =
      watch_faults({.process = "ar", .rho = 0.5}, 7000, {shared_load({0, 1}), offset(1, 3, 6000)});
  auto drifts = only<DriftEvent>(run.events);
  REQUIRE(drifts.size() == 1);
  std::ranges::sort(drifts[0].sensors);
  CHECK(drifts[0].sensors == std::vector<std::size_t>{0, 1});
}

TEST_CASE("related columns are watched however far apart they stand") {
  const Watched run = watch_faults({.process = "ar", .sensors = 200, .rho = 0.5}, 4500,
                                   {shared_load({3, 170}, 4000)});
  auto drifts = only<DriftEvent>(run.events);
  REQUIRE(drifts.size() == 1);
  CHECK(drifts[0].row >= 4000);
  CHECK(drifts[0].row < 4100);
  std::ranges::sort(drifts[0].sensors);
  CHECK(drifts[0].sensors == std::vector<std::size_t>{3, 170});
}

TEST_CASE("a sensor that drops out does not put the blame on its partners") {
  const Watched run = watch_faults({.process = "ar", .sensors = 5, .rho = 0.5}, 8000,
                                   {shared_load({0, 1, 2}), offset(1, missing, 5000)});
  CHECK(run.events.empty());
}

TEST_CASE("a shift that both the readings and the residuals show is one drift of a pipeline") {
  Simulator simulator({.change = Change{.row = 8000, .size = 3}});
  Pipeline pipeline(simulator.dimension(), {.learning = Learning::none});
  std::vector<Event> events;
  for (int n = 1; n <= 12000; ++n) {
    const Step step = pipeline.update({.readings = simulator.next().readings});
    if (n >= 8000) events.insert(events.end(), step.events.begin(), step.events.end());
  }
  const auto drifts = only<DriftEvent>(events);
  REQUIRE(drifts.size() == 1);
  CHECK(drifts[0].sensors.front() == 0);
  CHECK(drifts[0].row < 8250);
  CHECK(pipeline.key_summary().drifts == pipeline.counts().drifts);
}

}  // namespace pairstream::testing
