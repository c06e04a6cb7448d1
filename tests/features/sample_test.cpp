#include "features/sample.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <array>

namespace pairstream {
namespace {

/// Offers rows that hold their own number.
template <class OutcomeOf>
void offer_rows(Sample& sample, std::size_t first, std::size_t end, OutcomeOf outcome_of,
                Random& random) {
  for (std::size_t i = first; i < end; ++i) {
    sample.offer(std::array{static_cast<double>(i)}, outcome_of(i), random);
  }
}

struct Part {
  std::size_t rows = 0;
  double weight = 0;
};

template <class Belongs>
Part part_where(const Sample& sample, Belongs belongs) {
  Part part;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (!belongs(i)) continue;
    ++part.rows;
    part.weight += sample.weight(i);
  }
  return part;
}

Part rows_from(const Sample& sample, double first) {
  return part_where(sample, [&](std::size_t i) { return sample.row(i)[0] >= first; });
}

double alternating(std::size_t i) { return static_cast<double>(i % 2); }

TEST_CASE("a sample's weights add up to the part of the stream that its rows stand for") {
  Random random(1);
  Sample sample(1, 1024);
  offer_rows(sample, 0, 200'000, alternating, random);
  CHECK(sample.total() == 200'000);
  CHECK(rows_from(sample, 0).weight == doctest::Approx(200'000).epsilon(0.05));
  CHECK(rows_from(sample, 150'000).weight == doctest::Approx(50'000).epsilon(0.15));
}

TEST_CASE("every row of a rare outcome is kept, at its true weight") {
  Random random(1);
  Sample sample(1, 1024);
  offer_rows(sample, 0, 200'000, [](std::size_t i) { return i % 1000 == 0 ? 1.0 : 0.0; }, random);
  const Part rare = part_where(sample, [&](std::size_t i) { return sample.outcome(i).value == 1; });
  CHECK(rare.rows == 200);
  CHECK(rare.weight == 200);
}

TEST_CASE("favoured rows get room but no extra weight") {
  Random random(1);
  Sample sample(1, 1024);
  offer_rows(sample, 0, 200'000, alternating, random);
  sample.favour_recent();
  offer_rows(sample, 200'000, 202'000, alternating, random);
  CHECK(rows_from(sample, 200'000).rows > 300);
  CHECK(rows_from(sample, 200'000).weight == doctest::Approx(2000).epsilon(0.15));
}

TEST_CASE("with fading, the last half-life holds half of the weight") {
  Random random(1);
  Sample sample(1, 1024);
  for (std::size_t i = 0; i < 100'000; i += 10) {
    sample.fade(std::exp2(-10.0 / 1000));
    offer_rows(sample, i, i + 10, alternating, random);
  }
  CHECK(sample.total() == doctest::Approx(1000 / std::log(2)).epsilon(0.01));
  CHECK(rows_from(sample, 99'000).weight == doctest::Approx(sample.total() / 2).epsilon(0.1));
}

TEST_CASE("a sample stays in order and within its capacity, whatever is done to it") {
  CHECK(rc::check([](const std::vector<std::uint8_t>& actions) {
    Random random(1);
    Sample sample(1, 64);
    std::size_t rows = 0;
    for (const std::uint8_t action : actions) {
      if (action % 3 == 0) sample.favour_recent();
      if (action % 5 == 0) sample.fade(1e-3);
      offer_rows(
          sample, rows, rows + action, [&](std::size_t i) { return i % (action % 7 + 1); }, random);
      rows += action;
      RC_ASSERT(sample.size() < sample.capacity());
      RC_ASSERT(std::ranges::is_sorted(sample.rows().values()));
      RC_ASSERT(part_where(sample, [&](std::size_t i) { return sample.weight(i) < 0; }).rows == 0U);
    }
  }));
}

}  // namespace
}  // namespace pairstream
