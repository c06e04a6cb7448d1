#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <map>
#include <vector>

#include "pairstream/errors.hpp"
#include "pairstream/loss.hpp"
#include "support/targets.hpp"

namespace pairstream {
namespace {

struct Grid {
  std::vector<double> u;
  std::vector<double> t;
};

/// It misses the hinge's corner, and its length leaves a remainder for every width of vector.
Grid pair_grid() {
  Grid grid;
  for (const double u : {-30.0, -1.3, -0.2, 0.0, 0.01, 0.7, 4.0}) {
    for (const double t : {-9.0, -2.1, -0.3, 0.0, 0.6, 1.7, 12.0}) {
      grid.u.push_back(u);
      grid.t.push_back(t);
    }
  }
  return grid;
}

std::vector<Loss> every_loss() {
  std::vector<Loss> losses;
  for (const std::string& name : Loss::names()) losses.push_back(Loss::named(name));
  for (const char* name :
       {"smoothed_hinge:2", "log_cosh:0.3", "error_entropy:3", "similarity_logistic:1"}) {
    losses.push_back(Loss::named(name));
  }
  return losses;
}

std::array<double, 2> derivatives_at(const Loss& loss, double u, double t) {
  double slope = 0;
  double curvature = 0;
  loss->derivatives({&u, 1}, {&t, 1}, {&slope, 1}, {&curvature, 1});
  return {slope, curvature};
}

TEST_CASE("each loss has the value of its formula") {
  constexpr double u = -0.8;
  constexpr double t = 0.3;
  const double soft = std::tanh(u / 0.5) * t;
  const std::map<std::string, double> formulas{
      {"logistic", std::log(1 + std::exp(t))},
      {"hinge", 1 + t},
      {"exponential", std::exp(t)},
      {"smoothed_logistic", std::log(1 + std::exp(-soft))},
      {"smoothed_hinge", 1 - soft},
      {"smoothed_exponential", std::exp(-soft)},
      {"squared", (u - t) * (u - t)},
      {"log_cosh", std::log(std::cosh(u - t))},
      {"log_cosh:2", 2 * std::log(std::cosh((u - t) / 2))},
      {"error_entropy:2", 1 - std::exp(-(u - t) * (u - t) / 8)},
      {"similarity_logistic", std::log(1 + std::exp(t))},
      {"similarity_logistic:1", std::log(1 + std::exp(-t))}};
  for (const auto& entry : formulas) {
    CAPTURE(entry.first);
    CHECK(std::abs(Loss::named(entry.first)->value(u, t) - entry.second) < 1e-14);
  }
}

TEST_CASE("derivatives match finite differences on every instruction set") {
  constexpr double step = 1e-5;
  const Grid grid = pair_grid();
  testing::for_each_target([&](const std::string& target) {
    for (const Loss& loss : every_loss()) {
      std::vector<double> slopes(grid.u.size());
      std::vector<double> curvatures(grid.u.size());
      loss->derivatives(grid.u, grid.t, slopes, curvatures);
      for (std::size_t k = 0; k < slopes.size(); ++k) {
        const double u = grid.u[k];
        const double t = grid.t[k];
        INFO(target, " ", loss->name(), " at ", u, ", ", t);
        const double slope = (loss->value(u, t + step) - loss->value(u, t - step)) / (2 * step);
        const double bend =
            (derivatives_at(loss, u, t + step)[0] - derivatives_at(loss, u, t - step)[0]) /
            (2 * step);
        CHECK(std::abs(slopes[k] - slope) < 1e-7 * (1 + std::abs(slope)));
        CHECK(std::abs(curvatures[k] - bend) < 1e-7 * (1 + std::abs(bend)));
      }
    }
  });
}

TEST_CASE("a Lipschitz constant is the largest slope, and convexity is as declared") {
  for (const Loss& loss : every_loss()) {
    CAPTURE(loss->name());
    double steepest = 0;
    double least_curvature = 0;
    for (int k = -4000; k <= 4000; ++k) {
      const auto [slope, curvature] = derivatives_at(loss, 20, k / 100.0);
      steepest = std::max(steepest, std::abs(slope));
      least_curvature = std::min(least_curvature, curvature);
    }
    CHECK((least_curvature >= 0) == loss->convex());
    if (const auto lipschitz = loss->lipschitz()) {
      CHECK(steepest <= *lipschitz + 1e-14);
      CHECK(steepest > 0.999 * *lipschitz);
    } else {
      CHECK(steepest > 100);
    }
  }
}

TEST_CASE("swapping a pair keeps its loss, and the shifted loss is its change from zero") {
  const Grid grid = pair_grid();
  for (const Loss& loss : every_loss()) {
    CAPTURE(loss->name());
    const double turned = loss->kind() == LossKind::likeness ? 1 : -1;
    for (std::size_t k = 0; k < grid.u.size(); ++k) {
      const double u = grid.u[k];
      const double t = grid.t[k];
      CHECK(loss->value(-u, turned * t) == loss->value(u, t));
      CHECK(std::abs(loss->shifted(u, t) - loss->value(u, t) + loss->value(u, 0)) < 1e-10);
    }
  }
}

TEST_CASE("the shifted loss keeps its precision beside a huge outcome") {
  CHECK(Loss::named("log_cosh")->shifted(1e300, 0.1) == -0.1);
  CHECK(Loss::named("log_cosh")->shifted(-1e18, 0.1) == 0.1);
  CHECK(Loss::named("squared")->shifted(0x1p60, 0.25) == -0x1p59);
}

TEST_CASE("the step curvature is never negative, and positive wherever the loss pulls") {
  const Grid grid = pair_grid();
  for (const Loss& loss : every_loss()) {
    CAPTURE(loss->name());
    std::vector<double> slopes(grid.u.size());
    std::vector<double> curvatures(grid.u.size());
    loss->step_derivatives(grid.u, grid.t, slopes, curvatures);
    for (std::size_t k = 0; k < slopes.size(); ++k) {
      CHECK(std::abs(slopes[k] - derivatives_at(loss, grid.u[k], grid.t[k])[0]) <=
            1e-14 * std::abs(slopes[k]));
      CHECK(curvatures[k] >= 0);
      CHECK((curvatures[k] > 0 || slopes[k] == 0));
    }
  }
}

TEST_CASE("a name gives the loss back, and only a width that was left out follows the outcomes") {
  for (const Loss& loss : every_loss()) CHECK(Loss::named(loss->name()) == loss);
  CHECK(Loss::named("log_cosh").for_spread(0.1) == Loss::named("log_cosh:0.1"));
  CHECK(Loss::named("log_cosh:3").for_spread(0.1) == Loss::named("log_cosh:3"));
  CHECK(Loss().for_spread(0.1) == Loss());
}

TEST_CASE("a bad name or width is refused with the remedy") {
  using doctest::Contains;
  CHECK_THROWS_WITH_AS((void)Loss::named("huber"), Contains("log_cosh"), InvalidOptions);
  CHECK_THROWS_WITH_AS((void)Loss::named("hinge:2"), Contains("no width"), InvalidOptions);
  for (const char* name : {"log_cosh:", "log_cosh:1x", "log_cosh:0", "log_cosh:nan"}) {
    CHECK_THROWS_WITH_AS((void)Loss::named(name), Contains("width"), InvalidOptions);
  }
}

}  // namespace
}  // namespace pairstream
