#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "pairstream/convergence_monitor.hpp"
#include "support/monitoring.hpp"

namespace pairstream::testing {
namespace {

ConvergenceSummary convergence_of(const SimulatorOptions& options, std::uint64_t rows = 300'000) {
  Simulator simulator(options);
  ConvergenceMonitor monitor(simulator.dimension());
  watch(monitor, simulator, rows);
  return monitor.summary();
}

TEST_CASE("processes with a limit converge, ergodic or not") {
  for (const char* name :
       {"hilltop", "cantor", "alternating", "logistic_map", "two_classes", "heavy_tailed", "markov",
        "cycle", "slow_among_fast", "sparse", "gappy"}) {
    CAPTURE(name);
    CHECK(convergence_of({name}).state == Convergence::converging);
  }
}

TEST_CASE("processes with no limit do not") {
  for (const char* name : {"decades", "trend", "random_walk"}) {
    CAPTURE(name);
    CHECK(convergence_of({name}).state == Convergence::not_converging);
  }
  const Change slow_ramp{.kind = ChangeKind::ramp, .size = 2e-5};
  CHECK(convergence_of({.process = "ar", .sensors = 8, .change = slow_ramp}).state ==
        Convergence::not_converging);
}

TEST_CASE("the distance of independent rows falls as one over their root") {
  const ConvergenceSummary summary = convergence_of({.process = "independent", .sensors = 8});
  CHECK(std::abs(summary.slope.value_or(0) + 0.5) < 0.15);
  CHECK(summary.curve.back().distance == summary.distance);
  CHECK(std::ranges::is_sorted(summary.curve, {}, &ConvergencePoint::row));
}

TEST_CASE("repeating each row adds nothing to the effective sample size") {
  constexpr std::uint64_t distinct = 8000;
  for (const std::uint64_t repeats : {1, 20}) {
    Simulator simulator({.process = "independent", .sensors = 8});
    ConvergenceMonitor monitor(8);
    watch_rows(monitor, distinct * repeats, [&, row = Row(), i = std::uint64_t{0}]() mutable {
      return row = i++ % repeats == 0 ? simulator.next().readings : row;
    });
    CHECK(monitor.summary().effective_sample_size.value_or(0) ==
          doctest::Approx(distinct).epsilon(0.35));
  }
}

TEST_CASE("there is no verdict before the ready event, and an event for each change of it") {
  Simulator simulator({.process = "independent", .change = Change{.row = 50'000, .size = 5}});
  ConvergenceMonitor monitor(simulator.dimension());
  CHECK(watch(monitor, simulator, 1500).empty());
  CHECK_FALSE(monitor.summary().ready);
  const auto events = watch(monitor, simulator, 100'000);
  REQUIRE(events.size() >= 3);
  CHECK(events.front().detail == decltype(Event::detail)(ReadyEvent{Monitor::convergence}));
  const auto verdicts = only<ConvergenceEvent>(events);
  CHECK(verdicts.front().state == Convergence::converging);
  CHECK(verdicts.back().state == Convergence::not_converging);
  CHECK(verdicts.back().row > 50'000);

  monitor.reset_baseline();
  CHECK(monitor.state() == Convergence::undecided);
  CHECK(only<ReadyEvent>(watch(monitor, simulator, 10'000)).at(0).row > 101'500);
  CHECK(monitor.state() == Convergence::converging);
}

TEST_CASE("a trend is seen through a warm-up that was constant, missing or spiked") {
  for (const std::array warm_up : {std::array{5.0, 5.0}, {missing, missing}, {1e12, 5.0}}) {
    ConvergenceMonitor monitor(1);
    double reading = 0;
    watch_rows(monitor, 30'000, [&, t = 0]() mutable {
      reading = t < 1000 ? warm_up[t == 0 ? 0 : 1] : t * 1e-3 + 4.001;
      ++t;
      return Row(&reading, 1);
    });
    CHECK(monitor.state() == Convergence::not_converging);
  }
}

TEST_CASE("other columns start a new record, and the same ones do not") {
  Simulator simulator({.process = "independent", .sensors = 2});
  ConvergenceMonitor monitor(2);
  watch(monitor, simulator, 5000);
  monitor.change_columns(std::array<std::optional<std::size_t>, 2>{0, 1});
  CHECK(monitor.summary().ready);
  monitor.change_columns(std::array<std::optional<std::size_t>, 3>{0, 1, std::nullopt});
  CHECK_FALSE(monitor.summary().ready);
  CHECK(monitor.dimension() == 3);
  CHECK(monitor.summary().rows == 5000);
}

}  // namespace
}  // namespace pairstream::testing
