#include "features/support_set.hpp"

#include <doctest/doctest.h>

#include "support/streams.hpp"
#include "support/targets.hpp"

namespace pairstream {
namespace {

testing::Dataset gaussian_rows(std::size_t rows, std::size_t sensors) {
  return testing::autoregressive(rows, sensors, 0, [](Row) { return 0.0; }, 0, /*seed=*/1);
}

double kernel_by_formula(Kernel kernel, double gamma, Row a, Row b) {
  const auto squash = [&](double z) { return kernel.linear ? z / std::sqrt(1 + z * z / 16) : z; };
  double squared = 0;
  double product = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    squared += std::pow(squash(a[k]) - squash(b[k]), 2);
    product += squash(a[k]) * squash(b[k]) / static_cast<double>(a.size());
  }
  const double distance = kernel.shape == KernelShape::gaussian ? squared : std::sqrt(squared);
  return std::exp(-gamma * distance) + (kernel.linear ? product : 0);
}

TEST_CASE(
    "on each instruction set, shares are the mean gains along the two orders of the columns") {
  Random random(1);
  constexpr std::size_t width = 5;
  std::vector<double> values(60 * width);
  for (double& value : values) value = random.uniform();
  const Rows rows(values, width);
  for (const KernelShape shape : {KernelShape::gaussian, KernelShape::laplacian}) {
    const SupportSet support(Scaler(rows), {shape}, 0.2, {}, rows.slice(2, 58), 40, random);
    simd::Floats weights(support.width());
    for (float& weight : weights) weight = static_cast<float>(random.uniform() - 0.5);
    const auto score = [&](Row row) {
      return simd::dot(support.features(Rows(row, width)).values(), weights);
    };
    std::vector<double> expected(width);
    std::vector<double> between(rows[0].begin(), rows[0].end());
    for (const std::size_t goal : {1, 0}) {
      for (std::size_t j = 0; j < width; ++j) {
        const double before = score(between);
        between[j] = rows[goal][j];
        expected[j] += (goal == 1 ? 0.5 : -0.5) * (score(between) - before);
      }
    }
    testing::for_each_target([&](const std::string& target) {
      CAPTURE(target);
      const std::vector<double> shares = support.shares(weights, rows[1], rows[0]);
      for (std::size_t j = 0; j < width; ++j) CHECK(std::abs(shares[j] - expected[j]) < 1e-4);
    });
  }
}

TEST_CASE("whitened features reproduce the kernel on rows that all fit the budget") {
  const testing::Dataset data = gaussian_rows(30, 3);
  for (const KernelShape shape : {KernelShape::gaussian, KernelShape::laplacian}) {
    for (const bool linear : {false, true}) {
      Random random(1);
      const Kernel kernel{shape, linear};
      const SupportSet support(Scaler(3, {{0, 0, 0}, {1, 1, 1}}), kernel, 0.4, {}, data.rows(), 32,
                               random);
      const simd::Matrix features = support.whitened(support.features(data.rows()));
      for (std::size_t i = 0; i < data.size(); ++i) {
        const std::size_t j = i * 7 % data.size();
        // Rows are left out once they are represented to 1e-4.
        CHECK(std::abs(simd::dot(features[i], features[j]) -
                       kernel_by_formula(kernel, 0.4, data[i], data[j])) < 2e-4);
      }
    }
  }
}

TEST_CASE("a support set takes no row twice") {
  const std::vector<double> two_values{1, 5, 1, 5, 1, 5, 1, 1};
  const Rows rows(two_values, 1);
  Random random(1);
  CHECK(SupportSet(Scaler(rows), {}, 1, {}, rows, 8, random).size() == 2);
}

TEST_CASE(
    "a sensor's units are its median and standard deviation, in spite of spikes and stuck runs") {
  testing::Dataset data = gaussian_rows(2000, 1);
  for (double& reading : data.readings) reading = 500 + 10 * reading;
  SUBCASE("clean") {}
  SUBCASE("spikes") {
    for (std::size_t i = 0; i < 2000; i += 53) data.readings[i] = 1e6 + static_cast<double>(i);
  }
  SUBCASE("stuck for half of the stream") { std::fill_n(data.readings.begin(), 1000, 0); }
  const Scaler scaler(data.rows());
  CHECK(std::abs(scaler.centre()[0] - 500) < 2.5);
  CHECK(1 / scaler.inverse_scale()[0] == doctest::Approx(10).epsilon(0.25));
}

}  // namespace
}  // namespace pairstream
