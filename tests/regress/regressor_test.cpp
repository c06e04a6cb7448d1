#include "pairstream/regressor.hpp"

#include <doctest/doctest.h>

#include <Eigen/Dense>

#include "pairstream/errors.hpp"
#include "support/transitions.hpp"

namespace pairstream::testing {
namespace {

/// Gaussian inputs, and the output `make(x, row, random)` for each.
struct Pairs {
  template <class Make>
  Pairs(std::size_t rows, Make make) {
    Random random(7);
    for (std::size_t i = 0; i < rows; ++i) {
      x.push_back(gaussian(random));
      y.push_back(make(x.back(), i, random));
    }
  }

  [[nodiscard]] Regressor online(const RegressorOptions& options = {}) const {
    Regressor regressor(1, 1, options);
    regressor.update(Rows(x, 1), Rows(y, 1));
    return regressor;
  }
  [[nodiscard]] Regressor exact(const RegressorOptions& options = {}) const {
    return Regressor::fit(Rows(x, 1), Rows(y, 1), options);
  }

  std::vector<double> x;
  std::vector<double> y;
};

double noisy_response(double x, std::size_t /*row*/, Random& random) {
  return response(x) + response_noise * gaussian(random);
}

/// The root mean square distance of one output from `truth`, where most inputs lie.
template <class Truth>
double distance(const Regressor& regressor, Truth truth, std::size_t output = 0) {
  constexpr int points = 41;
  std::vector<double> values(regressor.outputs());
  double squares = 0;
  for (int i = 0; i < points; ++i) {
    const double x = -2 + 0.1 * i;
    regressor.predict(Row(&x, 1), values);
    squares += std::pow(values[output] - truth(x), 2);
  }
  return std::sqrt(squares / points);
}

/// With these the support set spans the whole kernel space on Gaussian inputs, so that dense
/// algebra on the rows themselves gives the same minimiser.
RegressorOptions fixed_kernel(RegressionLoss loss) {
  return {.gamma = 0.5,
          .regularization = 1e-2,
          .scaling = Scaling{{0}, {1}},
          .kernel = {.linear = false},
          .loss = loss};
}

Eigen::MatrixXd kernel_matrix(const std::vector<double>& x) {
  const auto size = std::ssize(x);
  return Eigen::MatrixXd::NullaryExpr(size, size, [&](Eigen::Index i, Eigen::Index j) {
    return std::exp(-0.5 * std::pow(x[i] - x[j], 2));
  });
}

TEST_CASE("the exact fit equals kernel ridge regression with a free constant") {
  const Pairs pairs(300, noisy_response);
  const auto n = std::ssize(pairs.x);
  const RegressorOptions options = fixed_kernel(RegressionLoss::squared);
  // [K + n lambda I, 1; 1', 0] [alpha; b] = [y; 0]
  Eigen::MatrixXd system = Eigen::MatrixXd::Ones(n + 1, n + 1);
  system.topLeftCorner(n, n) = kernel_matrix(pairs.x);
  system.diagonal().array() += static_cast<double>(n) * 1e-2;
  system(n, n) = 0;
  Eigen::VectorXd outputs = Eigen::VectorXd::Zero(n + 1);
  std::ranges::copy(pairs.y, outputs.data());
  const Eigen::VectorXd solution = system.partialPivLu().solve(outputs);

  const Regressor regressor = pairs.exact(options);
  for (Eigen::Index i = 0; i < n; ++i) {
    const double expected = pairs.y[i] - static_cast<double>(n) * 1e-2 * solution[i];
    CHECK(std::abs(predicted(regressor, Row(&pairs.x[i], 1)) - expected) < 5e-3);
  }
}

TEST_CASE("the exact robust fit is a stationary point of its risk, with missing outputs too") {
  for (const double absent : {0.0, 0.3}) {
    const Pairs pairs(300, [&](double x, std::size_t, Random& random) {
      return random.uniform() < absent ? missing
                                       : response(x) + 0.3 * gaussian(random) / gaussian(random);
    });
    std::vector<double> outputs;  // The second is always there, so that every row is learned.
    for (const double y : pairs.y) outputs.insert(outputs.end(), {y, 0});
    const Regressor regressor =
        Regressor::fit(Rows(pairs.x, 1), Rows(outputs, 2), fixed_kernel(RegressionLoss::huber));
    std::vector<double> x;
    std::vector<double> fitted;
    std::vector<double> residuals;
    for (std::size_t i = 0; i < pairs.x.size(); ++i) {
      if (std::isnan(pairs.y[i])) continue;
      x.push_back(pairs.x[i]);
      std::array<double, 2> values{};
      regressor.predict(Row(&x.back(), 1), values);
      fitted.push_back(values[0]);
      residuals.push_back(pairs.y[i] - fitted.back());
    }
    const auto n = std::ssize(x);
    const Eigen::ArrayXd r = Eigen::Map<Eigen::ArrayXd>(residuals.data(), n);
    Eigen::ArrayXd sizes = r.abs();
    std::ranges::sort(std::span(sizes.data(), x.size()));
    const Eigen::VectorXd pulls = r / (1 + (r / (1.5 * sizes[n / 2])).square()).sqrt();
    // The representer theorem: f = sum_i pull_i k(., x_i) / (n lambda), and the pulls balance.
    const Eigen::ArrayXd constant =
        Eigen::Map<Eigen::VectorXd>(fitted.data(), n) - kernel_matrix(x) * pulls / (300 * 1e-2);
    CHECK(std::abs(pulls.mean()) < 1e-3);
    CHECK(constant.maxCoeff() - constant.minCoeff() < 2e-2);
  }
}

TEST_CASE("one pass over a stream much longer than the sample matches the exact fit") {
  const Pairs pairs(40'000, noisy_response);
  for (const RegressionLoss loss : {RegressionLoss::squared, RegressionLoss::huber}) {
    const Regressor exact = pairs.exact({.loss = loss});
    // A fit to the 2,048 sampled rows alone would be about 0.035 away.
    CHECK(distance(pairs.online({.loss = loss}),
                   [&](double x) { return predicted(exact, Row(&x, 1)); }) < 0.008);
    CHECK(distance(exact, response) < 0.015);
  }
}

TEST_CASE("the robust loss withstands outliers that wreck least squares") {
  const Pairs pairs(10'000, [](double x, std::size_t row, Random& random) {
    return row % 20 == 0 ? 1e6 : noisy_response(x, row, random);
  });
  CHECK(distance(pairs.online(), response) > 1000);
  CHECK(distance(pairs.online({.loss = RegressionLoss::huber}), response) < 0.1);
  CHECK(distance(pairs.exact({.loss = RegressionLoss::huber}), response) < 0.1);
}

TEST_CASE("the robust loss does not take a steep minority of the inputs for outliers") {
  const auto step = [](double x) { return 10 / (1 + std::exp(-8 * (x - 1.3))); };
  const Pairs pairs(10'000, [&](double x, std::size_t, Random& random) {
    return step(x) + 0.01 * gaussian(random);
  });
  CHECK(distance(pairs.online({.loss = RegressionLoss::huber}), step) < 0.02);
}

TEST_CASE("a half-life follows a change that a model without one averages") {
  const Pairs pairs(12'000, [](double x, std::size_t row, Random& random) {
    return noisy_response(x, row, random) + (row < 6000 ? 4 : 0);
  });
  CHECK(distance(pairs.online({.half_life = 500}), response) < 0.12);
  CHECK(distance(pairs.exact({.half_life = 500}), response) < 0.12);
  CHECK(distance(pairs.online(), [](double x) { return response(x) + 2; }) < 0.5);
}

TEST_CASE("each output is learned in its own units, however often it is missing") {
  Random random(3);
  Regressor regressor(1, 5);
  for (std::size_t i = 0; i < 20'000; ++i) {
    const double x = gaussian(random);
    const auto y = [&] { return noisy_response(x, i, random); };
    regressor.update(Row(&x, 1), std::array{1e9 + 1e-3 * y(), i % 5 < 2 ? missing : y(),
                                            i < 15'000 ? missing : y(), 7.0, missing});
  }
  CHECK(distance(regressor, [](double x) { return 1e9 + 1e-3 * response(x); }, 0) < 3e-5);
  CHECK(distance(regressor, response, 1) < 0.04);
  CHECK(distance(regressor, response, 2) < 0.15);
  CHECK(distance(regressor, [](double) { return 7; }, 3) == 0);
  CHECK(std::isnan(distance(regressor, response, 4)));
}

TEST_CASE("the risk under a path's own limit falls, whether or not the stream is ergodic") {
  for (const char* process : {"ar", "alternating", "two_classes", "hilltop", "cantor"}) {
    CAPTURE(process);
    double early = 0;
    double late = 0;
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
      const std::vector<double> risks =
          excess_risks(process, seed, std::array<std::size_t, 2>{50, 10'000});
      early += risks[0] / 3;
      late += risks[1] / 3;
    }
    CHECK(late < early / 4);
    CHECK(late < 0.02 * response_noise * response_noise);
  }
}

TEST_CASE("a regressor's batch equals the loop, and each prediction precedes its row") {
  const Pairs pairs(3000, [](double x, std::size_t row, Random& random) {
    return row % 7 == 3 ? missing : noisy_response(x, row, random);
  });
  Regressor batch(1);
  std::vector<double> predictions(pairs.x.size());
  batch.update(Rows(pairs.x, 1), Rows(pairs.y, 1), predictions);
  CHECK(std::isnan(predictions[0]));
  Regressor loop(1);
  for (std::size_t i = 0; i < pairs.x.size(); ++i) {
    if (i > 0) REQUIRE(predicted(loop, Row(&pairs.x[i], 1)) == predictions[i]);
    loop.update(Row(&pairs.x[i], 1), Row(&pairs.y[i], 1));
  }
  CHECK(loop.save() == batch.save());
  batch.predict(Rows(pairs.x, 1), predictions);
  CHECK(std::ranges::equal(predictions, pairs.x, {}, {},
                           [&](double x) { return predicted(loop, Row(&x, 1)); }));
}

TEST_CASE("a robust, fading regressor resumes bit for bit, from an exact fit too") {
  const Pairs pairs(5000, noisy_response);
  Regressor unbroken = pairs.exact({.half_life = 300, .loss = RegressionLoss::huber});
  Regressor resumed = Regressor::load(unbroken.save());
  for (Regressor* regressor : {&unbroken, &resumed})
    regressor->update(Rows(pairs.x, 1), Rows(pairs.y, 1));
  CHECK(resumed.save() == unbroken.save());
}

TEST_CASE("a change of columns keeps what was learned, and a new column comes to count") {
  Regressor regressor = Pairs(6000, noisy_response).online();
  regressor.change_columns(std::array<std::optional<std::size_t>, 2>{std::nullopt, 0});
  CHECK(std::abs(predicted(regressor, std::array{0.0, 1.0}) - response(1)) < 0.06);
  Random random(1);
  for (std::size_t i = 0; i < 60'000; ++i) {
    const std::array x{gaussian(random), gaussian(random)};
    regressor.update(x, std::array{x[0] + noisy_response(x[1], i, random)});
  }
  CHECK(std::abs(predicted(regressor, std::array{1.0, 1.0}) - response(1) - 1) < 0.2);
}

TEST_CASE("a regressor refuses bad input whole, and names the cause") {
  Regressor regressor = Pairs(100, noisy_response).online();
  const Bytes before = regressor.save();
  const std::array two{1.0, 2.0};
  std::array<double, 3> three{};
  CHECK_THROWS_WITH_AS(regressor.update(Rows(two, 1), Rows(std::array{1.0, HUGE_VAL}, 1)),
                       doctest::Contains("in the outputs"), InvalidInput);
  CHECK_THROWS_AS(regressor.update(Rows(two, 1), Rows(three, 1)), InvalidInput);
  CHECK_THROWS_AS(regressor.update(Rows(two, 1), Rows(two, 1), three), InvalidInput);
  CHECK_THROWS_AS(regressor.update(Row(two).first(1), two), InvalidInput);
  CHECK_THROWS_AS(regressor.predict(Row(two).first(1), three), InvalidInput);
  CHECK(regressor.save() == before);
  CHECK_THROWS_AS(Regressor(1, 0), InvalidOptions);
  CHECK_THROWS_AS(Regressor(2, 1, {.scaling = Scaling{{0}, {1}}}), InvalidOptions);
  CHECK_THROWS_WITH_AS(std::ignore = regression_loss("hinge"), doctest::Contains("huber"),
                       InvalidOptions);
}

TEST_CASE("an exact fit of no rows predicts nothing, and of one row predicts its output") {
  const std::array one{3.0};
  CHECK(std::isnan(predicted(Regressor::fit(Rows({}, 1), Rows({}, 1)), one)));
  CHECK(predicted(Regressor::fit(Rows(one, 1), Rows(one, 1)), std::array{9.0}) == 3);
}

}  // namespace
}  // namespace pairstream::testing
