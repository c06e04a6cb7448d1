// What the ranker learns from streams as sensors really send them.
#include <doctest/doctest.h>

#include <array>

#include "learn/rankers.hpp"
#include "support/holdout.hpp"

namespace pairstream::testing {
namespace {

double first_sensor(Row x) { return x[0]; }
double sum_of_two(Row x) { return x[0] + x[1]; }

TEST_CASE("dependent rows with Cauchy noise are ordered close to their noiseless outcome") {
  const Ranker ranker = trained(autoregressive(100'000, 4, 0.99, curved, 0.3, 1));
  CHECK(concordance(ranker, fresh_curved()) > 0.94);
}

TEST_CASE("the real streams are ordered well, even when contaminated" *
          doctest::skip(!has_real_data())) {
  double clean = 0;
  double dirty = 0;
  for (const char* name : holdout_streams) {
    const Dataset data = read_dataset(name);
    const Holdout split(data);
    const auto judge = [&](const Dataset& taught) {
      Ranker ranker(data.width());
      ranker.update(taught.rows().slice(0, split.learned),
                    std::span(taught.outcomes).first(split.learned));
      return split.judge(ranker, data) / holdout_streams.size();
    };
    clean += judge(data);
    dirty += judge(contaminated(data, 1));
  }
  CHECK(clean >= 0.89);
  CHECK(clean - dirty < 0.005);
}

TEST_CASE("ripples far finer than a sensor's range are found") {
  const auto ripples = [](Row x) { return std::sin(12 * x[0]); };
  const Ranker ranker = trained(autoregressive(3000, 1, 0.5, ripples, 0.1, 1));
  CHECK(concordance(ranker, autoregressive(2000, 1, 0, ripples, 0, 2)) > 0.9);
}

TEST_CASE("the units of a sensor do not matter") {
  const Dataset data = curved_stream(3000);
  const double plain = concordance(trained(data), fresh_curved());
  for (const auto& units : {std::pair(1e9, 0.01), {0, 1e-200}, {0, 1e300}}) {
    const auto convert = [&](double x) { return units.first + units.second * x; };
    const Ranker ranker = trained(with_column(data, 0, convert));
    CHECK(std::abs(concordance(ranker, with_column(fresh_curved(), 0, convert)) - plain) < 0.01);
  }
}

TEST_CASE("only the order of the outcomes matters to the logistic loss") {
  Dataset data = curved_stream(2000);
  const double plain = trained(data).score(data[0]);
  for (double& outcome : data.outcomes) outcome = 1e300 * std::atan(outcome);
  CHECK(trained(data).score(data[0]) == plain);
}

TEST_CASE("a constant or absent sensor is ignored, whatever it reads later") {
  for (const double reading : {7.0, missing}) {
    const Dataset data = autoregressive(2000, 2, 0.5, first_sensor, 0.1, 1);
    const Ranker ranker = trained(with_column(data, 1, [&](double) { return reading; }));
    CHECK(concordance(ranker, fresh(2, first_sensor)) > 0.98);
    CHECK(ranker.score(std::array{0.5, 1e6}) == ranker.score(std::array{0.5, 7.0}));
  }
}

TEST_CASE("rows with missing readings are learned") {
  Random random(1);
  Dataset data = curved_stream(10'000);
  for (double& reading : data.readings) reading = random.uniform() < 0.1 ? missing : reading;
  const Ranker ranker = trained(data);
  CHECK(ranker.summary().learned == 10'000);
  CHECK(concordance(ranker, fresh_curved()) > 0.88);
  CHECK(std::isfinite(ranker.score(std::array{missing, missing, missing, missing})));
}

TEST_CASE("one row repeated with conflicting outcomes teaches nothing") {
  Ranker ranker(2);
  for (int i = 0; i < 5000; ++i) ranker.update(std::array{3.0, 4.0}, i % 3);
  CHECK(std::abs(ranker.score(std::array{3.0, 4.0})) < 1e-3);
  CHECK(std::abs(ranker.score(std::array{-9.0, 40.0})) < 1e-3);
}

TEST_CASE("a second class that first appears after 100,000 rows is learned at once") {
  const auto above = [](Row x) { return x[0] > 0.5 ? 1.0 : 0.0; };
  RankerOptions options;
  SUBCASE("remembering everything") {}
  SUBCASE("with a half-life") { options.half_life = 500; }
  Dataset healthy = autoregressive(100'000, 3, 0.9, above, 0, 1);
  healthy = with_column(healthy, 0, [](double x) { return std::min(x, 0.5); });
  std::ranges::fill(healthy.outcomes, 0);
  Ranker ranker = trained(healthy, options);
  CHECK(ranker.score(healthy[0]) == 0);
  const Dataset mixed = autoregressive(300, 3, 0, above, 0, 2);
  ranker.update(mixed.rows(), mixed.outcomes);
  CHECK(concordance(ranker, fresh(3, above)) > 0.97);
}

TEST_CASE("one positive in a thousand is enough") {
  const auto rare = [](Row x) { return x[0] + x[1] * x[1] > 11.6 ? 1.0 : 0.0; };
  const Ranker ranker = trained(autoregressive(50'000, 4, 0.5, rare, 0, 1));
  CHECK(concordance(ranker, autoregressive(50'000, 4, 0, rare, 0, 2)) > 0.98);
}

TEST_CASE("explicit pairs alone teach the order") {
  const Dataset data = curved_stream(10'000);
  Ranker ranker(4);
  for (std::size_t i = 0; i < 5000; ++i) learn_order(ranker, data, i, 5000 + i);
  CHECK(concordance(ranker, fresh_curved()) > 0.9);
  CHECK_THROWS_AS(ranker.update(data[0], 1), InvalidInput);
}

TEST_CASE("an upper bound pairs only with outcomes above it") {
  // The rows lowest in truth carry high bounds, which would reverse the order if taken as exact.
  const Dataset data = autoregressive(3000, 1, 0, first_sensor, 0, 1);
  Ranker ranker(1);
  for (std::size_t i = 0; i < data.size(); ++i) {
    ranker.update(data[i], data.outcomes[i] < 0 ? Outcome::at_most(1) : data.outcomes[i]);
  }
  CHECK(ranker.compare(std::array{0.8}, std::array{-1.0}) > 0);
}

TEST_CASE("a sensor that wakes at row 1,000,000 is in use within 5,000 rows") {
  double asleep = 0;
  double level = 0;
  SUBCASE("from its usual level") {}
  SUBCASE("from far below it") { level = 500; }
  SUBCASE("from silence") { asleep = missing; }
  const Dataset before = autoregressive(1'000'000, 2, 0.9, first_sensor, 0.1, 1);
  Ranker ranker = trained(with_column(before, 1, [&](double) { return asleep; }));
  const auto awake = [&](double x) { return level + x; };
  const Dataset after = with_column(autoregressive(5000, 2, 0.9, sum_of_two, 0.1, 2), 1, awake);
  ranker.update(after.rows(), after.outcomes);
  // The first sensor alone gives 0.75.
  CHECK(concordance(ranker, with_column(fresh(2, sum_of_two), 1, awake)) > 0.93);
}

TEST_CASE("a stream that moves to a new region is learned there, and the old one is kept") {
  const auto wave = [](Row x) { return std::sin(2 * x[0]) + 0.5 * x[1]; };
  const auto moved = [](double x) { return x + 30; };
  const auto flipped = [&](Row x) { return -wave(x); };
  Ranker ranker = trained(autoregressive(150'000, 2, 0.5, wave, 0.1, 1));
  const Dataset after = with_column(autoregressive(8000, 2, 0.5, flipped, 0.1, 2), 0, moved);
  ranker.update(after.rows(), after.outcomes);
  CHECK(concordance(ranker, with_column(fresh(2, flipped), 0, moved)) > 0.8);
  CHECK(concordance(ranker, fresh(2, wave)) > 0.8);
}

TEST_CASE("variation within a machine's modes is learned, however far apart the modes lie") {
  const auto with_modes = [](Dataset data) {
    for (std::size_t at = 0; at < data.readings.size(); ++at) {
      if (at / 400 % 2 == 1) data.readings[at] += 1000;
    }
    return data;
  };
  CHECK(concordance(trained(with_modes(curved_stream(20'000))), with_modes(fresh_curved())) > 0.88);
}

TEST_CASE("a half-life follows a reversed order, and no half-life does not") {
  const auto reversed = [](Row x) { return -curved(x); };
  const Dataset after = autoregressive(4000, 4, 0.5, reversed, 0.1, 2);
  RankerOptions options;
  for (const auto half_life : {std::optional<double>(), {50}, {1000}}) {
    options.half_life = half_life;
    Ranker ranker = trained(curved_stream(30'000), options);
    ranker.update(after.rows(), after.outcomes);
    const double now = concordance(ranker, fresh(4, reversed));
    CAPTURE(now);
    CHECK((half_life ? now > 0.8 : now < 0.3));
  }
}

TEST_CASE("sensors are added and retired without losing what was learned") {
  const auto wider = [](Row x) { return curved(x) + x[4]; };
  Ranker ranker = trained(curved_stream(30'000));
  const double before = concordance(ranker, fresh_curved());
  const std::vector<std::optional<std::size_t>> with_fifth{0, 1, 2, 3, std::nullopt};
  ranker.change_columns(with_fifth);
  CHECK(concordance(ranker, fresh(5, curved)) > before - 0.005);

  SUBCASE("a useless sensor does no harm") {
    const Dataset after = autoregressive(5000, 5, 0.5, curved, 0.1, 2);
    ranker.update(after.rows(), after.outcomes);
    CHECK(concordance(ranker, fresh(5, curved)) > before - 0.015);
  }
  SUBCASE("a useful one comes into use") {
    const Dataset after = autoregressive(5000, 5, 0.5, wider, 0.1, 2);
    ranker.update(after.rows(), after.outcomes);
    CHECK(concordance(ranker, fresh(5, wider)) > 0.92);
  }
  SUBCASE("retiring it again changes little") {
    ranker.change_columns(std::span(with_fifth).first(4));
    CHECK(concordance(ranker, fresh_curved()) > before - 0.01);
  }
}

TEST_CASE("a few sensors that matter are found among many that do not") {
  const Ranker ranker = trained(autoregressive(20'000, 30, 0.5, curved, 0.1, 1));
  CHECK(concordance(ranker, fresh(30, curved)) > 0.85);
}

TEST_CASE("more columns than there are linear features still learn") {
  const auto last = [](Row x) { return x.back(); };
  RankerOptions options;
  options.budget = 16;
  options.gamma = 1e-3;
  options.regularization = 1e-3;
  CHECK(concordance(trained(autoregressive(600, 520, 0, last, 0, 1), options), fresh(520, last)) >
        0.6);
}

TEST_CASE("a wrong label has more influence than the right one") {
  const Dataset data = curved_stream(5000);
  const Ranker ranker = trained(data);
  const std::array high{0.8, 1.0, 1.0, 1.0};
  CHECK(Ranker(ranker).update(high, -curved(high)).influence >
        20 * Ranker(ranker).update(high, curved(high)).influence);
}

}  // namespace
}  // namespace pairstream::testing
