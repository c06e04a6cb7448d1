#include "pairstream/robustness.hpp"

#include <doctest/doctest.h>

#include <numeric>

#include "exact/studies.hpp"
#include "exact/theorems.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::testing {
namespace {

double correlation_about_zero(std::span<const double> a, std::span<const double> b) {
  const auto product = [](auto x, auto y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  return product(a, b) / std::sqrt(product(a, a) * product(b, b));
}

TEST_CASE("a row's responsibility is the slope of the value in that row's weight") {
  constexpr double step = 1e-4;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    CAPTURE(seed);
    const RandomProblem problem(seed, seed < 7 ? "log_cosh" : "similarity_logistic:1");
    const ExactFit fit = problem.fit(problem.p());
    const auto refit = [&](double factor) {
      std::vector<double> weights(problem.p().weights.begin(), problem.p().weights.end());
      weights[3] *= factor;
      return fit.reweighted(weights);
    };
    const ExactFit more = refit(1 + step);
    const ExactFit less = refit(1 - step);
    CHECK(std::abs(responsibility(fit, probe_a)[3] -
                   (more.score(probe_a) - less.score(probe_a)) / (2 * step)) < 1e-5);
    CHECK(std::abs(responsibility(fit, probe_a, probe_b)[3] -
                   (more.compare(probe_a, probe_b) - less.compare(probe_a, probe_b)) / (2 * step)) <
          1e-5);
  }
}

TEST_CASE("with sampled pairs, the tools agree with those on all pairs") {
  const Dataset data = cauchy_rows(900, 1);
  const Dataset other = cauchy_rows(300, 2);
  const RankerOptions options{.budget = 32, .gamma = 0.3, .regularization = 0.003};
  const ExactFit all(labelled(data), options);
  const ExactFit sampled(labelled(data), options, {.max_pairs = 10'000});
  CHECK(correlation_about_zero(row_influence(all), row_influence(sampled)) > 0.98);
  CHECK(correlation_about_zero(responsibility(all, probe_a), responsibility(sampled, probe_a)) >
        0.98);
  const auto ratio = [&](auto tool) { return tool(sampled).norm() / tool(all).norm(); };
  CHECK(std::abs(ratio([](auto& fit) { return influence(fit, probe_a, 5); }) - 1) < 0.1);
  CHECK(std::abs(ratio([&](auto& fit) { return derivative(fit, labelled(other)); }) - 1) < 0.15);
}

TEST_CASE("a row's influence is the curvature of the objective along its influence function") {
  // Under squares M is known exactly: T' M^-1 T = 2 E[IF(X, X')^2] + 2 lambda |IF|^2.
  const Dataset data = autoregressive(40, 2, 0, wavy, 0.05, 1);
  const Loss squared = Loss::named("squared");
  for (const ExactFit& fit : {ExactFit(labelled(data), RankerOptions{.loss = squared}),
                              ExactFit(labelled(data), PairModelOptions{.loss = squared})}) {
    const PairFunction pull = influence(fit, data[5], data.outcomes[5]);
    double expected = 2 * fit.summary().regularization * pull.norm() * pull.norm();
    for (std::size_t k = 0; k < 1600; ++k) {
      expected += 2 * std::pow(pull(data[k / 40], data[k % 40]), 2) / 1600;
    }
    CHECK(std::abs(row_influence(fit)[5] / expected - 1) < 1e-5);
  }
}

TEST_CASE("flipped labels are the most influential rows") {
  const auto above = [](Row x) { return wavy(x) > 0 ? 1.0 : 0.0; };
  CHECK(flips_found(autoregressive(3000, 2, 0.9, above, 0, 1), 1) >= 0.75);
}

TEST_CASE("flipped labels are found in a real stream" * doctest::skip(!has_real_data())) {
  CHECK(flips_found(read_dataset("occupancy"), 1) >= 0.75);
}

TEST_CASE("the strongest values come first, whatever their sign") {
  const std::array values{1.0, -3.0, missing, 2.0, 1.0};
  CHECK(strongest(values, 3) == std::vector<std::size_t>{1, 3, 0});
  CHECK(strongest(values, 9) == std::vector<std::size_t>{1, 3, 0, 4, 2});
}

TEST_CASE("blocks keep an interval's coverage on dependent rows, and single rows lose it") {
  // With 100 streams the standard error of a coverage of 0.9 is 0.03.
  const Coverage blocks = coverage(600, 100, 30'000, {.replicates = 100});
  CHECK(std::abs((blocks.score + blocks.comparison) / 2 - 0.9) < 0.08);
  CHECK(coverage(600, 30, 30'000, {.replicates = 100, .block_length = 1}).comparison < 0.7);
}

TEST_CASE("replicates by influence agree with refits, which also serve the hinge") {
  const Dataset data = dependent_rows(200, 0.3, 1);
  RankerOptions options{.budget = 16, .gamma = 0.3, .regularization = 0.01};
  const SolverOptions solver{.max_pairs = 1};
  const ExactFit fit(labelled(data), options, solver);
  const Interval quick = bootstrap(fit, probe_a, probe_b, {.replicates = 100});
  const Interval slow = bootstrap(fit, probe_a, probe_b, {.replicates = 100, .refit = true});
  CHECK(quick.estimate == fit.compare(probe_a, probe_b));
  CHECK(std::abs((quick.upper - quick.lower) / (slow.upper - slow.lower) - 1) < 0.25);

  options.loss = Loss::named("hinge");
  const Interval cornered = bootstrap(ExactFit(labelled(data), options, solver), probe_a,
                                      {.replicates = 20, .refit = true});
  CHECK(cornered.upper - cornered.lower > 0.05);
  CHECK(cornered.upper - cornered.lower < 2);
}

TEST_CASE("a tool says what the loss lacks") {
  using doctest::Contains;
  const auto fit_with = [](const char* loss) {
    const RandomProblem problem(1, loss);
    return problem.fit(problem.p());
  };
  const ExactFit hinge = fit_with("hinge");
  const Contains second("second derivative");
  CHECK_THROWS_WITH_AS((void)influence(hinge, probe_a, 1), second, InvalidOptions);
  CHECK_THROWS_WITH_AS((void)row_influence(hinge), second, InvalidOptions);
  CHECK_THROWS_WITH_AS((void)responsibility(hinge, probe_a), second, InvalidOptions);
  CHECK_THROWS_WITH_AS((void)bootstrap(hinge, probe_a), Contains("refit"), InvalidOptions);
  for (const char* loss : {"squared", "exponential"}) {
    CHECK_THROWS_WITH_AS((void)contamination_bound(fit_with(loss), 0.1), Contains("Lipschitz"),
                         InvalidOptions);
  }
  CHECK_THROWS_WITH_AS((void)contamination_bound(fit_with("error_entropy"), 0.1),
                       Contains("convex"), InvalidOptions);
  CHECK_THROWS_WITH_AS((void)bootstrap(fit_with("logistic"), probe_a, {.block_length = 20}),
                       Contains("shorter"), InvalidOptions);
}

}  // namespace
}  // namespace pairstream::testing
