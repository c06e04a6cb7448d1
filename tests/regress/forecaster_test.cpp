#include "pairstream/forecaster.hpp"

#include <doctest/doctest.h>

#include <bit>

#include "pairstream/errors.hpp"
#include "support/transitions.hpp"

namespace pairstream::testing {
namespace {

ForecasterSummary forecast_process(const std::string& process,
                                   const ForecasterOptions& options = {}) {
  Simulator simulator({.process = process, .sensors = 2});
  Forecaster forecaster(2, options);
  for (int i = 0; i < 10'000; ++i) forecaster.update(simulator.next().readings);
  return forecaster.summary();
}

/// The transitions that a forecaster learns from rows that come at these times.
std::uint64_t transitions_at(const std::vector<double>& clocks,
                             const ForecasterOptions& options = {}) {
  Forecaster forecaster(1, options);
  forecaster.update(Rows(std::vector(clocks.size(), 1.0), 1), {}, {}, clocks);
  return forecaster.summary().regressor.learned;
}

TEST_CASE("a nonlinear autoregression is forecast to its noise, and its intervals cover") {
  for (const Autoregression& process : autoregressions) {
    CAPTURE(process.name);
    const ForecastQuality quality = forecast_quality(process, 20'000, 5);
    CHECK(quality.excess < 0.05);
    CHECK(std::abs(quality.coverage - 0.9) < 0.01);
  }
}

TEST_CASE("a second-order process needs its second lag") {
  CHECK(forecast_quality(autoregressions.back(), 6000, 1, {.lags = 1}).excess > 0.5);
  CHECK(forecast_quality(autoregressions.back(), 6000, 1, {.lags = 2}).excess < 0.1);
}

TEST_CASE("at any horizon, an AR(1) is forecast with its known error") {
  for (const std::size_t horizon : {1, 10}) {
    const ForecasterSummary summary = forecast_process("ar", {.horizon = horizon, .coverage = 0.8});
    const double kept = std::pow(0.9, horizon);
    CHECK(std::abs(summary.error_ratio.value_or(0) - std::sqrt((1 + kept) / 2)) < 0.02);
    CHECK(std::abs(summary.coverage.value_or(0) - 0.8) < 0.01);
    CHECK(summary.regressor.learned == summary.rows - horizon);
  }
}

TEST_CASE("streams that wander or spike are forecast no worse than by their last value") {
  for (const char* process : {"random_walk", "heavy_tailed", "counter", "duty_cycle", "gappy"}) {
    CAPTURE(process);
    const ForecasterSummary summary = forecast_process(process);
    CHECK(summary.error_ratio.value_or(missing) < 1.01);
    CHECK(std::abs(summary.coverage.value_or(0) - 0.9) < 0.02);
  }
}

TEST_CASE("one glitch does not spoil the forecasts that follow") {
  const Autoregression& process = autoregressions.front();
  std::vector<double> path = process.path(12'000, 1);
  path[3000] = -1e9;
  Forecaster forecaster(1);
  std::vector<double> values(path.size());
  forecaster.update(Rows(path, 1), {.value = values});
  double squares = 0;
  for (std::size_t t = 6000; t < path.size(); ++t)
    squares += std::pow(values[t] - path[t], 2) / 6000;
  CHECK(squares < 1.25 * process.noise * process.noise);
}

TEST_CASE("a row gets the forecast that was on offer a horizon before it, in a batch too") {
  constexpr std::size_t horizon = 3;
  const std::vector<double> path = autoregressions.front().path(500, 1);
  Forecaster batch(1, {.horizon = horizon});
  std::vector<double> values(path.size());
  std::vector<double> uppers(path.size());
  batch.update(Rows(path, 1), {.value = values, .upper = uppers});
  CHECK(std::isnan(values[horizon - 1]));
  Forecaster loop(1, batch.options());
  CHECK(std::isnan(loop.forecast().value[0]));
  for (std::size_t t = 0; t < path.size(); ++t) {
    loop.update(Row(&path[t], 1));
    if (t + horizon >= path.size()) continue;
    REQUIRE(loop.forecast().value[0] == values[t + horizon]);
    REQUIRE(std::bit_cast<std::uint64_t>(loop.forecast().upper[0]) ==
            std::bit_cast<std::uint64_t>(uppers[t + horizon]));
  }
  CHECK(loop.save() == batch.save());
}

TEST_CASE("missing rows, an interruption, a clock's gap and a new key never make a transition") {
  // Each stretch is constant, so any move that is seen has joined two of them.
  Forecaster forecaster(1, {.horizon = 2});
  double clock = 0;
  const auto stretch = [&](double level, std::string_view key = {}) {
    for (int i = 0; i < 10; ++i) forecaster.update(Row(&level, 1), key, ++clock);
  };
  stretch(1);
  stretch(missing);
  stretch(2);
  forecaster.interrupt();
  stretch(3);
  clock += 1;
  stretch(4);
  clock = -100;
  stretch(5);
  stretch(6, "other");
  const ForecasterSummary summary = forecaster.summary();
  CHECK(summary.regressor.learned == 6 * 8);
  CHECK(summary.columns[0].naive_error == 0);
  CHECK(summary.gaps == 3);
  CHECK(!summary.error_ratio);
}

TEST_CASE("a clock's jitter, repeats and irregular steps are not gaps") {
  CHECK(transitions_at({0, 60, 119, 180, 241, 241, 300, missing, 420}) == 8);
  CHECK(transitions_at({0, 1, 2, 5, 6, 30}, {.max_step = 3}) == 4);
  Random random(1);
  std::vector<double> arrivals{0};
  while (arrivals.size() < 1000)
    arrivals.push_back(arrivals.back() - std::log(1 - random.uniform()));
  CHECK(transitions_at(arrivals) > 880);
}

TEST_CASE("while a reading is missing, its last value stands and its interval widens") {
  Forecaster forecaster(1);
  Simulator simulator({.process = "random_walk"});
  double last = 0;
  for (int i = 0; i < 2000; ++i) forecaster.update(std::array{last = simulator.next().readings[0]});
  const double width = forecaster.forecast().upper[0] - forecaster.forecast().lower[0];
  for (int i = 0; i < 15; ++i) forecaster.update(std::array{missing});
  const Forecast forecast = forecaster.forecast();
  CHECK(std::abs(forecast.value[0] - last) < 0.5);
  CHECK((forecast.upper[0] - forecast.lower[0]) / width == doctest::Approx(4));
}

TEST_CASE("interleaved keys share one model, and resume bit for bit") {
  const Autoregression& process = autoregressions.front();
  const std::array paths{process.path(3000, 1), process.path(3000, 2), process.path(3000, 3)};
  Forecaster unbroken(1);
  Forecaster resumed(1);
  for (std::size_t t = 0; t < 3000; ++t) {
    if (t % 700 == 1) resumed = Forecaster::load(resumed.save());
    for (std::size_t k = 0; k < paths.size(); ++k) {
      for (Forecaster* forecaster : {&unbroken, &resumed}) {
        forecaster->update(Row(&paths[k][t], 1), std::to_string(k), static_cast<double>(t));
      }
    }
  }
  CHECK(resumed.save() == unbroken.save());
  CHECK(unbroken.summary().keys == 3);
  CHECK(unbroken.summary().columns[0].error < 1.2 * process.noise);
}

TEST_CASE("a key past the memory cap is refused until another is dropped") {
  Forecaster forecaster(1, {.max_bytes = 2000});
  const std::array row{1.0};
  const auto add_keys = [&] {
    for (int k = 0; k < 100; ++k) forecaster.update(row, std::to_string(k));
  };
  CHECK_THROWS_WITH_AS(add_keys(), doctest::Contains("max_bytes"), InvalidInput);
  CHECK(forecaster.summary().rows == forecaster.summary().keys);
  CHECK(forecaster.drop("0"));
  CHECK(!forecaster.drop("0"));
  CHECK_NOTHROW(forecaster.update(row, "new"));
}

TEST_CASE("a forecaster refuses bad options and a bad clock") {
  CHECK_THROWS_AS(Forecaster(1, {.lags = 0}), InvalidOptions);
  CHECK_THROWS_AS(Forecaster(1, {.horizon = 0}), InvalidOptions);
  CHECK_THROWS_AS(Forecaster(1, {.coverage = 90}), InvalidOptions);
  CHECK_THROWS_WITH_AS(Forecaster(2000), doctest::Contains("at most 2"), InvalidOptions);
  CHECK_THROWS_AS(Forecaster(1).update(std::array{1.0}, {}, HUGE_VAL), InvalidInput);
}

TEST_CASE("smooth real sensors are forecast better than by their last value" *
          doctest::skip(!has_real_data())) {
  for (const char* name : {"occupancy", "nab_ambient_temp", "skab_valve2"}) {
    CAPTURE(name);
    CHECK(forecast_dataset(read_dataset(name)).error_ratio.value_or(missing) < 1);
  }
}

}  // namespace
}  // namespace pairstream::testing
