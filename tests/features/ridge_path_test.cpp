#include "adapt/ridge_path.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "core/random.hpp"
#include "simd/cholesky.hpp"

namespace pairstream {
namespace {

/// The share of the exact predictions' length by which those of `found` differ from them.
double prediction_error(const simd::Matrix& rows, simd::Floats exact,
                        std::span<const float> found) {
  simd::Floats predictions(simd::padded(rows.rows()));
  simd::dot_rows(rows, exact, predictions);
  const double size = simd::dot(predictions, predictions);
  simd::add(exact, -1, found);
  simd::dot_rows(rows, exact, predictions);
  return std::sqrt(simd::dot(predictions, predictions) / size);
}

TEST_CASE("a ridge path predicts as a factor for each ridge does, at any width and rank") {
  constexpr std::array ridges{5.0, 1.0, 0.2, 0.04};
  Random random(1);
  for (const std::size_t width : {48, 176}) {
    for (const std::size_t count : {1, 3, 400}) {
      CAPTURE(width);
      CAPTURE(count);
      simd::Matrix rows(count, width);
      simd::Matrix target(1, width);
      for (std::size_t i = 0; i < count; ++i) {
        // The columns' sizes spread the eigenvalues over all the ridges and beyond.
        for (std::size_t k = 0; k < width; ++k) {
          rows[i][k] = static_cast<float>((random.uniform() - 0.5) * std::exp(-6.0 * k / width));
        }
        simd::add(target[0], static_cast<float>(random.uniform() - 0.5), rows[i]);
      }
      const simd::Matrix gram = simd::gram(rows);
      const auto path = ridge_path(gram, target, ridges);
      for (std::size_t r = 0; r < ridges.size(); ++r) {
        simd::Floats exact(target[0].begin(), target[0].end());
        simd::Cholesky(gram, static_cast<float>(ridges[r])).solve(exact);
        CHECK(prediction_error(rows, exact, path[r][0]) < 0.005);
      }
      CHECK(ridge_path(gram, simd::Matrix(1, width), ridges)[0][0][0] == 0);
    }
  }
}

}  // namespace
}  // namespace pairstream
