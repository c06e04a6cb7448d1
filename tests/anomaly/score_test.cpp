#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <string>

#include "anomaly/scenes.hpp"

namespace pairstream::testing {

TEST_CASE("an ordinary row scores about 1, and its rank is the share of lower scores") {
  for (const std::size_t sensors : {1, 8, 100}) {
    const Watched run = watch_faults({.process = "independent", .sensors = sensors}, 5000);
    CHECK(run.mean_score(2000, 5000) == doctest::Approx(1).epsilon(0.1));
    for (std::uint64_t row = 4000; row <= 5000; row += 50) {
      const auto lower =
          std::ranges::count_if(std::span(run.scores).first(row - 1),
                                [&](auto each) { return each.score < run.at(row).score; });
      CHECK(std::abs(run.at(row).rank - static_cast<double>(lower) / row) < 0.02);
    }
  }
}

TEST_CASE("one row at 30 sigma is one anomaly on that row, however wide the stream") {
  for (const std::size_t sensors : {1, 4, 300}) {
    const std::size_t broken = sensors / 2;
    const Watched run = watch_faults({.process = "independent", .sensors = sensors}, 1500,
                                     {offset(broken, 30, 1200, 1)});
    auto anomalies = only<AnomalyEvent>(run.events);
    std::erase_if(anomalies, [](const auto& anomaly) { return anomaly.row < 1200; });
    REQUIRE(anomalies.size() == 1);
    CHECK(anomalies[0].row == 1200);
    CHECK(anomalies[0].onset == 1200);
    CHECK(anomalies[0].sensors == std::vector{broken});
    CHECK(anomalies[0].severity == doctest::Approx(30).epsilon(0.15));
    CHECK(std::abs(anomalies[0].expected.value_or(missing)) < 1);
    CHECK(run.at(1200).sensor == broken);
  }
}

TEST_CASE("each excursion raises one anomaly, and a glitch does not hide the next") {
  const Watched run = watch_faults({.process = "ar"}, 9000,
                                   {offset(0, 1e12, 3000, 3), offset(0, 8, 4000, 6),
                                    offset(0, 8, 5000, 6), offset(2, -8, 6000, 40)});
  std::vector<std::uint64_t> rows;
  for (const auto& anomaly : only<AnomalyEvent>(run.events)) rows.push_back(anomaly.row);
  CHECK(rows == std::vector<std::uint64_t>{3000, 4000, 5000, 6000});
  CHECK(run.mean_score(7000, 9000) == doctest::Approx(1).epsilon(0.2));
}

TEST_CASE("an excursion that keeps coming back falls silent only after a habit that names it") {
  std::vector<RowFault> bursts;
  for (std::uint64_t k = 1; k <= 30; ++k) bursts.push_back(offset(2, 10, 2000 * k, 5));
  const Watched watched = watch_faults({.process = "independent", .sensors = 4}, 62'000, bursts);
  const auto habit = std::ranges::find_if(watched.events, [](const Event& event) {
    return std::holds_alternative<HabitEvent>(event.detail);
  });
  REQUIRE(habit != watched.events.end());
  CHECK(std::get<HabitEvent>(habit->detail).sensors == std::vector<std::size_t>{2});
  CHECK(std::get<HabitEvent>(habit->detail).share < 0.05);
  CHECK(habit - watched.events.begin() == habit->row / 2000 - 1);  // Each earlier one was raised.
}

TEST_CASE("a small lasting step does not hide a large one that comes soon after") {
  const Watched watched = watch_faults({.process = "independent", .sensors = 4}, 6000,
                                       {offset(0, 3, 5000), offset(0, 20, 5060)});
  CHECK(std::ranges::count(watched.events, 5060, &Event::row) == 1);
}

TEST_CASE("steady wear raises no anomalies as it passes the limit on standard scores") {
  const RowFault wear = [](std::uint64_t n, std::span<double> row) {
    if (n > 10'000) row[0] += static_cast<double>(n - 10'000) / 1000;
  };
  const Watched watched = watch_faults({.process = "independent", .sensors = 4}, 60'000, {wear});
  CHECK(std::ranges::count_if(watched.events, [](const Event& e) { return e.row > 35'000; }) == 0);
}

TEST_CASE("junk in the opening rows is forgotten") {
  for (const double junk : {-9999.0, 2147483647.0}) {
    const RowFault opening = [&](std::uint64_t n, std::span<double> row) {
      if (n <= 30) row[1] = junk;
    };
    const Watched run = watch_faults({.process = "ar"}, 2000, {opening, offset(1, 10, 1500, 2)});
    const auto anomalies = only<AnomalyEvent>(run.events);
    REQUIRE(anomalies.size() == 1);
    CHECK(anomalies[0].row == 1500);
  }
}

TEST_CASE("a long fault does not become normal, nor hide another") {
  const Watched run =
      watch_faults({.process = "ar"}, 30000, {offset(0, 6, 3000), offset(3, 12, 25000, 2)});
  CHECK(run.mean_score(29000, 30000) > 0.8 * run.mean_score(3500, 4500));
  CHECK(run.mean_score(29000, 30000) > 3);
  const auto anomalies = only<AnomalyEvent>(run.events);
  REQUIRE(anomalies.size() == 2);
  CHECK(anomalies[1].row == 25000);
  CHECK(anomalies[1].sensors == std::vector<std::size_t>{3});
}

TEST_CASE("a running total raises nothing when it wraps, and hides no other sensor") {
  const RowFault counter = [](std::uint64_t n, std::span<double> row) {
    row[0] = static_cast<double>(20 * n % 65536);
  };
  const Watched run = watch_faults({.process = "ar"}, 8000, {counter, offset(2, 12, 7000, 1)});
  REQUIRE(run.events.size() == 1);
  CHECK(run.events[0].row == 7000);
}

TEST_CASE("anomaly_rows sets the rate of false anomalies") {
  const auto count = [](const std::string& process, double anomaly_rows) {
    return only<AnomalyEvent>(
               watch_faults({.process = process}, 100'000, {}, {.anomaly_rows = anomaly_rows})
                   .events)
        .size();
  };
  CHECK(count("ar", 1e5) <= 1);
  CHECK(count("ar", 1000) > 10);
  CHECK(count("ar", 1000) <= 100);
  CHECK(count("heavy_tailed", 1e9) < count("heavy_tailed", 1e5));
}

TEST_CASE("awkward columns give finite scores") {
  const RowFault awkward = [](std::uint64_t n, std::span<double> row) {
    row[0] = 7;
    row[1] = row[1] > 1;
    if (n % 3 != 0) row[2] = missing;
    row[3] = missing;
    row[4] = row[5];
    row[6] *= 1e-300;
    if (n % 97 == 0) row[7] = n % 2 == 0 ? 1.7e308 : -1.7e308;
    if (n % 50 == 0) std::ranges::fill(row, missing);
  };
  for (const auto& given : {std::vector<std::size_t>{}, std::vector<std::size_t>{1, 7}}) {
    for (const auto [sensors, rows] : {std::array<std::size_t, 2>{9, 2000}, {500, 200}}) {
      const Watched run =
          watch_faults({.process = "ar", .sensors = sensors}, rows, {awkward}, {.given = given});
      CHECK(std::ranges::all_of(run.scores, [](const AnomalyScore& each) {
        return each.score >= 0 && each.score <= 30 && each.rank >= 0 && each.rank <= 1;
      }));
      if (given.empty()) CHECK(run.at(rows - 1).score > 0);
    }
  }
}

TEST_CASE("scoring a row learns nothing, and gives what updating would") {
  Simulator simulator;
  AnomalyMonitor monitor(simulator.dimension());
  for (int n = 0; n < 600; ++n) {
    const Row row = simulator.next().readings;
    const double foreseen = monitor.score(row);
    CHECK(foreseen == monitor.update(row).score);
  }
}

TEST_CASE("known-good rows make the first row that follows as well watched as a later one") {
  Simulator simulator({.process = "correlated"});
  std::vector<double> good;
  for (int n = 0; n < 1000; ++n) {
    const Row row = simulator.next().readings;
    good.insert(good.end(), row.begin(), row.end());
  }
  AnomalyMonitor monitor(4);
  monitor.learn({good, 4});
  // Each reading is ordinary, but the first two should agree.
  const std::array apart{2.0, -2.0, 0.0, 0.0};
  CHECK(monitor.score_alone(apart) > 3 * monitor.score_alone(std::array{2.0, 2.0, 0.0, 0.0}));
  const auto anomalies = only<AnomalyEvent>(monitor.update(std::array{0.0, 0.0, 20.0, 0.0}).events);
  REQUIRE(anomalies.size() == 1);
  CHECK(anomalies[0].row == 1);
}

TEST_CASE("bad anomaly options are refused by name") {
  CHECK_THROWS_WITH_AS(AnomalyMonitor(2, {.anomaly_rows = 1}), doctest::Contains("anomaly_rows"),
                       InvalidOptions);
  CHECK_THROWS_WITH_AS(AnomalyMonitor(2, {.given = {2}}), doctest::Contains("column 2"),
                       InvalidOptions);
  CHECK_THROWS_WITH_AS(AnomalyMonitor(3, {.given = {1, 1}}), doctest::Contains("twice"),
                       InvalidOptions);
  CHECK_THROWS_WITH_AS(AnomalyMonitor(2, {.given = {1, 0}}), doctest::Contains("every column"),
                       InvalidOptions);
}

}  // namespace pairstream::testing
