#include "pairstream/conditional_embedding.hpp"

#include <doctest/doctest.h>

#include <numbers>
#include <numeric>

#include "pairstream/errors.hpp"
#include "support/transitions.hpp"

namespace pairstream::testing {
namespace {

double spread_at(double x) { return 0.3 + 0.1 * x * x; }
double gaussian_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

/// Given x, the output is Gaussian about response(x), with a spread that depends on x.
const ConditionalEmbedding& gaussian_embedding() {
  static const ConditionalEmbedding embedding = [] {
    ConditionalEmbedding learned(1);
    Random random(1);
    for (int i = 0; i < 40'000; ++i) {
      const double x = gaussian(random);
      learned.update(Row(&x, 1), std::array{response(x) + spread_at(x) * gaussian(random)});
    }
    return learned;
  }();
  return embedding;
}

TEST_CASE("one path of a five-state chain gives every transition probability") {
  Random random(11);
  const Chain chain = Chain::random(5, random);
  const ConditionalEmbedding embedding = embed_path(chain.path(100'000, random));
  CHECK(embedding.support().size() == 5);
  CHECK(chain.worst_error([&](double from, double to) { return transition(embedding, from, to); }) <
        0.02);
}

TEST_CASE("a chain with two closed classes gives the law of the class that its path is in") {
  const Chain chain{{{0.7, 0.3, 0, 0}, {0.4, 0.6, 0, 0}, {0, 0, 0.1, 0.9}, {0, 0, 0.5, 0.5}}};
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Random random(seed);
    const std::vector<double> path = chain.path(20'000, random);
    const ConditionalEmbedding embedding = embed_path(path);
    const auto from = static_cast<std::size_t>(path.front());
    for (std::size_t to = 0; to < 4; ++to) {
      CHECK(std::abs(transition(embedding, from, to) - chain.rows[from][to]) < 0.02);
    }
  }
}

TEST_CASE("every row counts: a state too rare for the sample gets its frequency") {
  Random random(2);
  std::vector<double> path(60'000);
  for (std::size_t t = 0; t < path.size(); ++t) path[t] = t % 2000 == 1000 ? 50 : random.below(2);
  const ConditionalEmbedding embedding = embed_path(path);
  const double mean = (transition(embedding, 0, 50) + transition(embedding, 1, 50)) / 2;
  CHECK(std::abs(mean * 2000 - 1) < 0.15);
}

TEST_CASE("functions named afterwards have their Gaussian expectations") {
  const ConditionalEmbedding& embedding = gaussian_embedding();
  for (const double x : {-1.0, 0.0, 0.5, 1.2}) {
    const double mean = response(x);
    const double variance = std::pow(spread_at(x), 2);
    const auto expect = [&](auto function) {
      return embedding.expectation(Row(&x, 1), [&](Row y) { return function(y[0]); });
    };
    CHECK(std::abs(expect([](double y) { return y + 1e9; }) - 1e9 - mean) < 0.03);
    CHECK(std::abs(expect([&](double y) { return std::pow(y - mean, 2); }) - variance) < 0.02);
    CHECK(std::abs(expect([](double y) { return std::cos(y); }) -
                   std::cos(mean) * std::exp(-variance / 2)) < 0.02);
  }
}

TEST_CASE("tail probabilities and quantiles are the Gaussian ones") {
  const ConditionalEmbedding& embedding = gaussian_embedding();
  for (const double x : {-1.0, 0.0, 0.5, 1.2}) {
    for (const double z : {-1.5, 0.0, 1.5}) {
      const double threshold = response(x) + z * spread_at(x);
      const Row input(&x, 1);
      CHECK(std::abs(embedding.probability_above(input, threshold) - gaussian_tail(z)) < 0.035);
      CHECK(std::abs(embedding.probability(input, [&](Row y) { return y[0] > threshold; }) -
                     gaussian_tail(z)) < 0.06);
      CHECK(std::abs(embedding.quantile(input, gaussian_tail(-z)) - threshold) < 0.06);
    }
  }
}

TEST_CASE("quantiles rise with the level and invert the tail probability, far from the data too") {
  const ConditionalEmbedding& embedding = gaussian_embedding();
  for (const double x : {0.3, 3.0, -50.0, missing}) {
    const Row input(&x, 1);
    double previous = embedding.quantile(input, 0);
    for (int percent = 1; percent <= 100; ++percent) {
      const double value = embedding.quantile(input, percent / 100.0);
      CHECK(value >= previous);
      CHECK(embedding.probability_above(input, value) <= 1 - percent / 100.0 + 1e-6);
      previous = value;
    }
  }
}

TEST_CASE("an output that is often exactly zero keeps that atom") {
  ConditionalEmbedding embedding(1);
  Random random(5);
  for (int i = 0; i < 10'000; ++i) {
    const double x = random.uniform();
    embedding.update(Row(&x, 1), std::array{random.uniform() < x ? random.uniform() : 0});
  }
  CHECK(std::abs(embedding.probability_above(std::array{0.3}, 0) - 0.3) < 0.04);
  CHECK(embedding.quantile(std::array{0.3}, 0.5) == 0);
}

TEST_CASE("vector outputs keep their joint law") {
  ConditionalEmbedding embedding(1, 2);
  Random random(4);
  for (int i = 0; i < 20'000; ++i) {
    const double correlation = 1.8 * random.uniform() - 0.9;
    const double first = gaussian(random);
    const double second =
        correlation * first + std::sqrt(1 - correlation * correlation) * gaussian(random);
    embedding.update(Row(&correlation, 1), std::array{first, 100 + 10 * second});
  }
  for (const double correlation : {-0.6, 0.6}) {
    const Row input(&correlation, 1);
    CHECK(std::abs(embedding.expectation(input, [](Row y) { return y[0] * (y[1] - 100) / 10; }) -
                   correlation) < 0.08);
    CHECK(std::abs(embedding.quantile(input, 0.5, 1) - 100) < 1);
  }
}

TEST_CASE("an embedding with a half-life forgets the old law") {
  Random random(6);
  std::vector<double> path = Chain{{{0.9, 0.1}, {0.1, 0.9}}}.path(8000, random);
  std::ranges::copy(Chain{{{0.2, 0.8}, {0.8, 0.2}}}.path(8000, random), std::back_inserter(path));
  CHECK(std::abs(transition(embed_path(path, {.regressor = {.half_life = 1000}}), 0, 1) - 0.8) <
        0.05);
}

TEST_CASE("the weights sum to one and give the expectation, in a batch as one by one") {
  const ConditionalEmbedding& embedding = gaussian_embedding();
  const std::array inputs{-0.4, 1.0};
  const Rows support = embedding.support();
  std::vector<double> weights(inputs.size() * support.size());
  embedding.weights(Rows(inputs, 1), weights);
  std::array<double, 2> means{};
  const auto first = [](Row y) { return y[0]; };
  embedding.expectation(Rows(inputs, 1), first, means);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Row row = Rows(weights, support.size())[i];
    CHECK(std::abs(std::reduce(row.begin(), row.end()) - 1) < 1e-12);
    CHECK(std::abs(std::inner_product(row.begin(), row.end(), support.values().begin(), 0.0) -
                   means[i]) < 1e-5);
    CHECK(embedding.expectation(Row(&inputs[i], 1), first) == means[i]);
  }
}

TEST_CASE("an embedding answers NaN until it has learned, and refuses bad arguments") {
  ConditionalEmbedding embedding(1);
  const std::array x{0.0};
  embedding.update(x, std::array{missing});
  CHECK(std::isnan(embedding.quantile(x, 0.5)));
  CHECK(std::isnan(transition(embedding, 0, 0)));
  embedding.update(x, std::array{4.0});
  CHECK(embedding.quantile(x, 0.5) == 4);
  CHECK_THROWS_AS(std::ignore = embedding.quantile(x, 90), InvalidInput);
  CHECK_THROWS_AS(std::ignore = embedding.quantile(x, 0.5, 1), InvalidInput);
  CHECK_THROWS_AS(std::ignore = embedding.probability_above(x, missing), InvalidInput);
  CHECK_THROWS_AS(std::ignore = embedding.expectation(x, nullptr), InvalidInput);
  CHECK_THROWS_AS(ConditionalEmbedding(1, 1, {.regressor = {.loss = RegressionLoss::huber}}),
                  InvalidOptions);
}

}  // namespace
}  // namespace pairstream::testing
