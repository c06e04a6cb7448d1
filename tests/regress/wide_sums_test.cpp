#include "simd/wide_sums.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "support/targets.hpp"

namespace pairstream::testing {
namespace {

TEST_CASE("sums in double keep what a float would lose, on every target and length") {
  static constexpr double large = 0x1p40;
  for_each_target([](const std::string& target) {
    CAPTURE(target);
    for (const std::size_t length : {0, 1, 7, 8, 9, 35}) {
      std::vector<float> parts(length + 1);
      for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = static_cast<float>(i + 1);
      std::vector<double> sums(length + 1, 3 * large);
      simd::add_widened(std::span(sums).first(length), 0.25, parts.data());
      CHECK(sums.back() == 3 * large);

      std::vector<float> recovered(length + 1, parts.back());
      simd::narrow_difference(std::span(sums).first(length), 3, std::vector(length, large).data(),
                              4, recovered.data());
      CHECK(recovered == parts);
    }
  });
}

}  // namespace
}  // namespace pairstream::testing
