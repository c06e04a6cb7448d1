#include <doctest/doctest.h>

#include <cmath>

#include "models/pairs/risk.hpp"
#include "support/streams.hpp"
#include "support/targets.hpp"

namespace pairstream::pairs {
namespace {

/// The logistic loss, in a form that takes the general passes.
const char* const general_logistic = "smoothed_logistic:1e-100";

void check_close(Dense found, const Dense& expected) {
  simd::add(found, -1, expected);
  CHECK(simd::norm(found) <=
        1e-12 * simd::norm(expected) + 1e-20);  // The general ones stop at e^-50.
}

TEST_CASE("the logistic passes equal the general ones, on all pairs or some and at any scale") {
  const auto data = testing::autoregressive(301, 4, 0.5, testing::curved, 0.3, /*seed=*/1);
  Random random(2);
  Examples examples;
  for (std::size_t i = 0; i < data.size(); ++i) {
    examples.rows.push_back(data[i]);
    examples.outcomes.push_back(std::round(data.outcomes[i]));  // So that many tie.
    examples.weights.push_back(random.uniform());
  }
  const auto basis = std::make_shared<SupportBasis>(
      SupportSet(Scaler(data.rows()), {}, 0.2, {}, data.rows(), 20, random));
  const auto random_weights = [&](double size) {
    Dense weights(1, basis->width());
    for (double& weight : weights.values()) weight = size * (random.uniform() - 0.5);
    return weights;
  };
  testing::for_each_target([&](const std::string& target) {
    for (const std::uint64_t max_pairs : {1'000'000, 10'000}) {
      const PairSet pairs(basis, data.width(), examples, max_pairs, /*seed=*/3);
      for (const double size : {0.0, 5.0, 1e4}) {
        INFO(target, " ", max_pairs, " pairs, weights of ", size);
        const Dense weights = random_weights(size);
        const Dense direction = random_weights(1);
        const auto under = [&](const Loss& loss) {
          return Quadratic({pairs, Form::difference, loss, 0}, weights, Bend::exact);
        };
        const Quadratic fast = under(Loss());
        const Quadratic general = under(Loss::named(general_logistic));
        check_close(fast.gradient(), general.gradient());
        check_close(fast.hessian_times(direction), general.hessian_times(direction));
        // The general passes split some pairs into their two orders, which halves their squares.
        CHECK(fast.size() >= general.size());
        CHECK(fast.size() <= 1.415 * general.size());
        CHECK(fast.metric().diagonal[0][0] == doctest::Approx(general.metric().diagonal[0][0]));
      }
    }
  });
}

}  // namespace
}  // namespace pairstream::pairs
