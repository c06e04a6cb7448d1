#include "exact/theorems.hpp"

#include <doctest/doctest.h>

#include "exact/studies.hpp"

namespace pairstream::testing {
namespace {

template <class Check>
void on_random_problems(const std::vector<std::string>& losses, Check check) {
  constexpr std::uint64_t problems_per_loss = 6;
  for (const std::string& loss : losses) {
    for (std::uint64_t seed = 1; seed <= problems_per_loss; ++seed) {
      INFO(loss, ", problem ", seed);
      check(RandomProblem(seed, loss));
    }
  }
}

TEST_CASE("the fit is the sum that the representer theorem gives") {
  // The library holds the linear part's 1 / sqrt(d) in single precision.
  on_random_problems(smooth_losses,
                     [](const auto& problem) { CHECK(representer_error(problem) < 1e-6); });
}

TEST_CASE("the norm, stability and contamination bounds hold") {
  on_random_problems(convex_lipschitz_losses, [](const auto& problem) {
    for (const double share : {0.02, 1.0}) {
      const BoundRatios ratios = bound_ratios(problem, share);
      CHECK(ratios.norm <= 1);
      CHECK(ratios.stability <= 1);
      CHECK(ratios.bias <= 1);
      CHECK(ratios.stability > 0);
    }
  });
}

TEST_CASE("no pair's features are longer than the kernel bound, and far rows come near it") {
  on_random_problems({"logistic"}, [](const auto& problem) {
    const std::array a{1e6, 1e6};
    const std::array b{1e6, -1e6};
    const std::array c{-1e6, -1e6};
    const double bound = problem.fit(problem.p()).summary().kernel_bound;
    const double longest =
        std::sqrt(std::max(problem.pair_kernel(a, b, a, b), problem.pair_kernel(a, c, a, c)));
    CHECK(longest <= bound * (1 + 1e-12));
    CHECK(longest > 0.65 * bound);
  });
}

TEST_CASE("the Gateaux derivative matches finite differences") {
  on_random_problems(smooth_losses,
                     [](const auto& problem) { CHECK(derivative_error(problem) < 1e-4); });
}

TEST_CASE("an outlier's influence levels off under a Lipschitz loss, and grows under squares") {
  for (const char* loss : {"logistic", "smoothed_logistic", "log_cosh", "error_entropy"}) {
    CAPTURE(loss);
    const std::array<double, 3> norms = outlier_influence(loss);
    CHECK(std::abs(norms[2] / norms[0] - 1) < 1e-6);
  }
  const std::array<double, 3> squared = outlier_influence("squared");
  CHECK(std::abs(squared[2] / squared[1] / 1e6 - 1) < 1e-3);
}

TEST_CASE("the fit depends continuously on its rows and outcomes") {
  const RandomProblem problem(3, "log_cosh");
  const auto fit_nudged = [&](double by) {
    Dataset data = problem.data();
    for (std::size_t i = 0; i < data.size(); i += 2) {
      data.readings[i] += by;
      data.outcomes[i] -= by;
    }
    return problem.fit(labelled(data)).compare(probe_a, probe_b);
  };
  const double far = std::abs(fit_nudged(1e-2) - fit_nudged(0));
  CHECK(far > 0);
  CHECK(std::abs(fit_nudged(1e-5) - fit_nudged(0)) < far / 100);
}

TEST_CASE("with a decaying lambda and a growing budget, excess risk falls under Cauchy noise") {
  const Dataset fresh = cauchy_rows(40'000, 0);
  double before = HUGE_VAL;
  for (const std::size_t rows : {100, 1000, 10'000}) {
    const ExactFit fit(labelled(cauchy_rows(rows, 1)), consistent_options(rows),
                       {.max_pairs = 100'000});
    const double excess = excess_risk(fit, fresh);
    CHECK(excess < 0.7 * before);
    before = excess;
  }
}

}  // namespace
}  // namespace pairstream::testing
