#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "pairstream/errors.hpp"
#include "pairstream/simulate.hpp"

namespace pairstream {
namespace {

using Series = std::vector<double>;

Series series(const SimulatorOptions& options, std::size_t rows, std::size_t sensor = 0) {
  Simulator simulator(options);
  Series values(rows);
  for (double& value : values) value = simulator.next().readings[sensor];
  return values;
}

double mean(std::span<const double> x) {
  return std::accumulate(x.begin(), x.end(), 0.0) / x.size();
}

double covariance(std::span<const double> x, std::span<const double> y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0) / x.size() - mean(x) * mean(y);
}

double lag_one(std::span<const double> x) {
  return covariance(x.first(x.size() - 1), x.subspan(1)) / covariance(x, x);
}

/// Equal to within 5% of one plus the value: four standard errors or more, at the lengths used.
doctest::Approx about(double value) { return doctest::Approx(value).epsilon(0.05); }

constexpr std::size_t long_run = 200'000;

TEST_CASE("every process repeats for a seed, and fills its columns") {
  for (const NamedChoice& process : processes()) {
    CAPTURE(process.name);
    Simulator a({.process = std::string(process.name), .sensors = 11});
    Simulator b = a;
    CHECK(std::set(a.columns().begin(), a.columns().end()).size() == 11);
    for (std::uint64_t row = 1; row <= 200; ++row) {
      const SimulatedRow made = a.next();
      REQUIRE(made.row == row);
      REQUIRE(std::ranges::equal(std::as_bytes(made.readings), std::as_bytes(b.next().readings)));
      REQUIRE(std::isnan(made.outcome) != a.has_outcome());
    }
  }
  CHECK(series({.seed = 1}, 10) != series({.seed = 2}, 10));
}

TEST_CASE("an autoregression has unit variance and its rho") {
  for (const double rho : {-0.5, 0.0, 0.9}) {
    const Series x = series({.process = "ar", .rho = rho}, long_run);
    CHECK(covariance(x, x) == about(1));
    CHECK(std::abs(lag_one(x) - rho) < 0.01);
  }
}

TEST_CASE("a shift of one is one standard deviation of the unchanged sensor") {
  for (const char* name : {"sensors", "markov", "cycle", "skewed", "quantised", "sparse",
                           "seasonal", "duty_cycle", "counter", "logistic_map", "two_classes"}) {
    CAPTURE(name);
    const Series x = series({name}, long_run);
    const double shift = series({.process = name, .change = Change{}}, 1)[0] - x[0];
    CHECK(shift / std::sqrt(covariance(x, x)) == about(1));
  }
}

TEST_CASE("a change touches only its own sensor and rows") {
  const SimulatorOptions plain{.process = "ar"};
  SimulatorOptions ramp = plain;
  ramp.change = {.kind = ChangeKind::ramp, .row = 11, .size = 0.5, .sensor = 2, .until = 21};
  CHECK(series(ramp, 30, 1) == series(plain, 30, 1));
  Series expected = series(plain, 30, 2);
  for (std::size_t i = 10; i < 20; ++i) expected[i] += 0.5 * static_cast<double>(i - 10);
  CHECK(series(ramp, 30, 2) == expected);
}

TEST_CASE("changes to the noise have their stated size") {
  const auto changed = [](const char* process, ChangeKind kind, std::size_t sensor = 0) {
    return series({.process = process, .change = Change{kind}}, long_run, sensor);
  };
  const Series louder = changed("ar", ChangeKind::variance);
  CHECK(covariance(louder, louder) == about(2));
  const Series quicker = changed("ar", ChangeKind::rho);
  CHECK(covariance(quicker, quicker) == about(1));
  CHECK(std::abs(lag_one(quicker) - 0.5) < 0.01);
  CHECK(covariance(series({"correlated"}, long_run, 0), series({"correlated"}, long_run, 1)) ==
        about(0.8));
  CHECK(covariance(changed("correlated", ChangeKind::correlation, 0),
                   changed("correlated", ChangeKind::correlation, 1)) == about(0));
}

TEST_CASE("a stuck sensor repeats, a dropped one is missing, and a reversal negates the outcome") {
  const Series stuck = series({.change = Change{ChangeKind::stuck, 5}}, 20);
  CHECK(std::ranges::count(stuck, stuck[4]) == 16);
  CHECK(std::isnan(series({.change = Change{ChangeKind::dropout}}, 1)[0]));
  CHECK(Simulator({.change = Change{ChangeKind::reversal}}).next().outcome ==
        -Simulator().next().outcome);
}

TEST_CASE("the paper's examples follow their definitions") {
  CHECK(std::abs(series({"hilltop"}, 4)[3]) == 0.75);
  const Series cantor = series({"cantor"}, 3);
  CHECK(std::abs(cantor[0] - 0.5) == doctest::Approx(1.0 / 3));
  CHECK(std::abs(cantor[2] - cantor[1]) == doctest::Approx(1.0 / 27));
  CHECK(series({"alternating"}, 3) == Series{-1, 1, -1});
  const Series decades = series({"decades"}, 999);
  CHECK(std::ranges::count(decades, decades[0]) == 9 + 900);
}

TEST_CASE("a chain dwells as long as it says, and never leaves a closed class") {
  Simulator markov({"markov"});
  std::size_t jumps = 0;
  for (std::size_t i = 0, state = markov.next().state; i < long_run; ++i) {
    const std::size_t next = markov.next().state;
    jumps += std::exchange(state, next) != next ? 1 : 0;
  }
  CHECK(100.0 * jumps / long_run == about(1));

  std::set<std::set<std::size_t>> classes;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Simulator chain({.process = "two_classes", .seed = seed});
    std::set<std::size_t> visited;
    for (int i = 0; i < 500; ++i) visited.insert(chain.next().state);
    classes.insert(visited);
  }
  CHECK(classes == std::set<std::set<std::size_t>>{{0, 1}, {2, 3}});
}

TEST_CASE("options that a process cannot honour are refused") {
  CHECK_THROWS_WITH_AS(Simulator({"sensor"}), doctest::Contains("choose from sensors,"),
                       InvalidOptions);
  CHECK_THROWS_AS(static_cast<void>(change_kind("drift")), InvalidOptions);
  CHECK(change_kind("stuck") == ChangeKind::stuck);
  for (const SimulatorOptions& options : std::vector<SimulatorOptions>{
           {.sensors = 0},
           {.rho = 1.5},
           {.process = "cantor", .rho = 0.5},
           {.process = "ar", .change = Change{ChangeKind::reversal}},
           {.sensors = 1, .change = Change{ChangeKind::correlation}},
           {.change = Change{.row = 0}},
           {.change = Change{.sensor = 8}},
           {.change = Change{.row = 5, .until = 5}},
           {.change = Change{.kind = ChangeKind::stuck, .size = 1}},
           {.change = Change{.kind = ChangeKind::variance, .size = -1}}}) {
    CHECK_THROWS_AS(Simulator{options}, InvalidOptions);
  }
}

}  // namespace
}  // namespace pairstream
