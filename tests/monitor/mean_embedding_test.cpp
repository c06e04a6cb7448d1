#include "pairstream/mean_embedding.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "simd/fourier.hpp"
#include "support/monitoring.hpp"
#include "support/targets.hpp"

namespace pairstream::testing {
namespace {

/// Three standard errors of a kernel value from 2,048 random frequencies.
constexpr double feature_error = 0.045;
const MeanEmbeddingOptions many_features{.features = 4096, .gamma = 0.5};

MeanEmbedding embed_normal(double mean, std::uint64_t seed, std::size_t rows = 5000) {
  Simulator normal(
      {.process = "independent", .sensors = 1, .change = Change{.size = mean}, .seed = seed});
  MeanEmbedding embedding(1, many_features);
  for (std::size_t i = 0; i < rows; ++i) embedding.update(normal.next().readings);
  return embedding;
}

TEST_CASE("Fourier features match the standard library's on every target and length") {
  for_each_target([](const std::string& target) {
    CAPTURE(target);
    Random random(1);
    for (const std::size_t count : {0, 1, 7, 8, 9, 33}) {
      const std::array z{0.3, -4100.7};
      std::vector<float> frequencies(2 * count);
      for (float& frequency : frequencies) frequency = static_cast<float>(random.uniform() - 0.5);
      std::vector<double> sums(2 * count, 1);
      simd::add_fourier_features(frequencies, z, sums);
      for (std::size_t k = 0; k < count; ++k) {
        const double angle =
            2 * std::numbers::pi * (z[0] * frequencies[k] + z[1] * frequencies[count + k]);
        CHECK(std::abs(sums[k] - 1 - std::cos(angle)) < 1e-9);
        CHECK(std::abs(sums[count + k] - 1 - std::sin(angle)) < 1e-9);
      }
    }
  });
}

TEST_CASE("one row embeds as its kernel function, in the given units") {
  MeanEmbeddingOptions options = many_features;
  options.scaling = {{100, 0}, {10, 1}};
  MeanEmbedding embedding(2, options);
  CHECK(embedding.evaluate(std::array{100.0, 0.0}) == 0);
  embedding.update(std::array{110.0, 0.0});
  CHECK(embedding.evaluate(std::array{110.0, 0.0}) == doctest::Approx(1));
  CHECK(std::abs(embedding.evaluate(std::array{100.0, 1.0}) - std::exp(-1)) < feature_error);
  CHECK(embedding.evaluate(std::array{missing, 1.0}) == embedding.evaluate(std::array{100.0, 1.0}));
}

TEST_CASE("normal samples have the embedding and the MMD of their closed forms") {
  const MeanEmbedding standard = embed_normal(0, 1);
  for (const double x : {0.0, 1.0, 3.0}) {
    CHECK(std::abs(standard.evaluate(std::array{x}) - std::exp(-x * x / 4) / std::sqrt(2)) <
          feature_error);
  }
  for (const double gap : {0.0, 1.0, 4.0}) {
    const double exact = std::sqrt(2 * (1 - std::exp(-gap * gap / 6)) / std::sqrt(3));
    CHECK(std::abs(standard.mmd(embed_normal(gap, 2)) - exact) < feature_error);
  }
}

TEST_CASE("merging weighs each side by its rows") {
  const MeanEmbedding few = embed_normal(0, 1, 100);
  const MeanEmbedding many = embed_normal(3, 2, 300);
  MeanEmbedding both = few;
  both.merge(many);
  CHECK(both.rows() == 400);
  CHECK(both.mmd(few) == doctest::Approx(0.75 * many.mmd(few)));
  both.merge(both);
  CHECK(both.rows() == 800);
  CHECK(both.mmd(many) == doctest::Approx(0.25 * many.mmd(few)));
}

TEST_CASE("embeddings that differ in feature map or scale are refused by name") {
  MeanEmbedding base(1);
  base.update(std::array{1.0});
  const Bytes before = base.save();
  const auto refuses = [&](const MeanEmbedding& other, const char* cause) {
    CHECK_THROWS_WITH_AS(base.merge(other), doctest::Contains(cause), InvalidInput);
    CHECK_THROWS_WITH_AS(static_cast<void>(base.mmd(other)), doctest::Contains(cause),
                         InvalidInput);
  };
  refuses(MeanEmbedding(2), "columns");
  refuses(MeanEmbedding(1, {.features = 64}), "features");
  refuses(MeanEmbedding(1, {.gamma = 2}), "gamma");
  refuses(MeanEmbedding(1, {.scaling = Scaling{{0}, {2}}}), "scaling");
  refuses(MeanEmbedding(1, {.seed = 2}), "seed");
  CHECK_THROWS_AS(static_cast<void>(base.mmd(MeanEmbedding(1))), InvalidInput);
  base.merge(
      MeanEmbedding(1, {.gamma = 0.5, .scaling = Scaling{{0}, {1}}}));  // The defaults, spelt out.
  CHECK(base.save() == before);
}

TEST_CASE("an embedding refuses options that make no feature map") {
  CHECK_THROWS_AS(MeanEmbedding(1, {.features = 7}), InvalidOptions);
  CHECK_THROWS_AS(MeanEmbedding(1, {.gamma = 0}), InvalidOptions);
  CHECK_THROWS_AS(MeanEmbedding(2, {.scaling = Scaling{{0}, {1}}}), InvalidOptions);
}

}  // namespace
}  // namespace pairstream::testing
