#include "pairstream/pair_model.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <numeric>

#include "exact/studies.hpp"
#include "pairs/relations.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::testing {
namespace {

using doctest::Contains;

PairModel learned_from(const PairList& list, const PairModelOptions& options = {}) {
  PairModel model(list.width, options);
  model.update_pair(list.a(), list.b(), list.outcomes);
  return model;
}

TEST_CASE("the antisymmetric model learns rock, paper, scissors, where a ranker stays at chance") {
  const PairList games = rock_paper_scissors(2000, 5, 1);
  const PairList fresh = rock_paper_scissors(4000, 5, 2);
  const PairModel model = learned_from(games);
  CHECK(accuracy(model, fresh) > 0.97);
  CHECK(std::abs(accuracy(ranker_of(games), fresh) - 0.5) < 0.05);
  const double value = model.compare(fresh.a()[0], fresh.b()[0]);
  CHECK(std::abs(value + model.compare(fresh.b()[0], fresh.a()[0])) < 1e-9 * std::abs(value));
}

TEST_CASE("each loss of order learns explicit pairs, with no coded as 0 or as -1") {
  const PairList games = rock_paper_scissors(600, 2, 1);
  PairList zeros = games;
  std::ranges::replace(zeros.outcomes, -1, 0);
  for (const char* name : {"logistic", "hinge", "exponential", "smoothed_logistic"}) {
    CAPTURE(name);
    const PairModelOptions options{.budget = 16, .loss = Loss::named(name)};
    const PairModel model = learned_from(games, options);
    CHECK(accuracy(model, rock_paper_scissors(1000, 2, 2)) > 0.96);
    CHECK(learned_from(zeros, options).save() == model.save());
  }
}

TEST_CASE("the symmetric model learns which rows share a hidden state, from rows or from pairs") {
  const Dataset data = hidden_states(20'000, 1);
  const PairList fresh = random_pairs(hidden_states(50'000, 2), 4000, std::equal_to());
  PairModel model(data.width(), {.form = PairForm::symmetric});
  SUBCASE("rows") { model.update(data.rows(), data.outcomes); }
  SUBCASE("pairs") {
    model = learned_from(random_pairs(data, 20'000, std::equal_to()), model.options());
  }
  CHECK(concordance(values_of(model, fresh), fresh.outcomes) > 0.89);
  CHECK(std::abs(model.compare(data[0], data[9]) - model.compare(data[9], data[0])) < 1e-9);
}

TEST_CASE("the product model learns a function whose two places differ") {
  const auto truth = [](Row a, Row b) { return std::sin(a[0]) * b[1] + a[1]; };
  const Dataset data = cauchy_rows(8000, 1);
  PairModel model(2, {.form = PairForm::product,
                      .gamma = 0.2,
                      .regularization = 1e-4,
                      .loss = Loss::named("squared")});
  double error = 0;
  for (std::size_t i = 0; i < data.size(); i += 2) {
    const double wanted = truth(data[i], data[i + 1]);
    const double before = model.update_pair(data[i], data[i + 1], wanted);
    if (i >= 6000) error += std::pow(before - wanted, 2) / 1000;
  }
  // With the linear features alone, the least error would be var(sin x) - cov(x, sin x)^2.
  constexpr double bilinear_error = 0.064;
  CHECK(error < bilinear_error / 4);
}

TEST_CASE("one pass over rows comes close to the exact fit, which can go on learning") {
  const Dataset data = cauchy_rows(6000, 1);
  const PairList fresh = random_pairs(autoregressive(2000, 2, 0, wavy, 0, 2), 4000, std::greater());
  PairModel online(2, {.budget = 24});
  online.update(data.rows(), data.outcomes);
  const ExactFit fit(labelled(data, 3000), online.options(), {.max_pairs = 200'000});
  PairModel resumed = fit.pair_model();
  CHECK(std::abs(resumed.compare(data[0], data[1]) - fit.compare(data[0], data[1])) < 1e-9);
  resumed.update(data.rows().slice(3000, 3000), std::span(data.outcomes).last(3000));
  CHECK(resumed.summary().learned == 6000);
  CHECK(accuracy(online, fresh) > accuracy(fit, fresh) - 0.015);
  CHECK(accuracy(resumed, fresh) > 0.92);
  CHECK_THROWS_WITH_AS((void)fit.ranker(), Contains("pair_model()"), InvalidOptions);
}

TEST_CASE("with a half-life the model follows a reversal, and without one the majority") {
  PairList games = rock_paper_scissors(3000, 2, 1);
  for (double& outcome : std::span(games.outcomes).first(2400)) outcome = -outcome;
  const PairList fresh = rock_paper_scissors(1000, 2, 2);
  CHECK(accuracy(learned_from(games, {.budget = 16, .half_life = 100}), fresh) > 0.95);
  CHECK(accuracy(learned_from(games, {.budget = 16}), fresh) < 0.2);
}

TEST_CASE("a last third of reversed outcomes does not overturn the other two") {
  const PairList fresh = rock_paper_scissors(1000, 3, 0);
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    PairList games = rock_paper_scissors(9000, 3, seed);
    for (double& outcome : std::span(games.outcomes).last(3000)) outcome = -outcome;
    // The true log-odds are ln 2, and a sample of 1,024 such games leaves noise of about 0.7.
    CHECK(accuracy(learned_from(games, {.seed = seed}), fresh) > 0.75);
  }
}

TEST_CASE("on wide rows it finds two columns that matter only together, and resumes") {
  PairList games = rock_paper_scissors(1200, 100, 1);
  PairList fresh = rock_paper_scissors(1000, 100, 2);
  // Reversing the lists puts the two last in their rows, where no tie would favour them.
  for (PairList* list : {&games, &fresh}) {
    for (auto* values : {&list->first, &list->second, &list->outcomes})
      std::ranges::reverse(*values);
  }
  const PairModel model = learned_from(games, {.budget = 16});
  CHECK(accuracy(model, fresh) > 0.95);
  CHECK(values_of(PairModel::load(model.save()), fresh) == values_of(model, fresh));
}

TEST_CASE("on wide rows it follows a score that is spread over all the columns") {
  const auto sum = [](Row x) { return std::reduce(x.begin(), x.end()); };
  const Dataset data = autoregressive(2100, 160, 0, sum, 0, 1);
  PairModel model(data.width(), {.budget = 16});
  model.update(data.rows(), data.outcomes);
  // The best 64 of the 160 columns alone could order 72% of the pairs.
  CHECK(accuracy(model, random_pairs(autoregressive(1000, 160, 0, sum, 0, 2), 2000,
                                     std::greater())) > 0.8);
}

TEST_CASE("explicit pairs resume bit for bit, in a checkpoint that stops growing") {
  const PairList games = rock_paper_scissors(12'000, 3, 1);
  PairModel unbroken(3, {.budget = 16});
  unbroken.set_note("games");
  PairModel resumed = unbroken;
  std::vector<std::size_t> sizes;
  for (std::size_t i = 0; i < games.outcomes.size(); ++i) {
    if (i % 997 == 0) {
      resumed = PairModel::load(resumed.save());
      sizes.push_back(resumed.save().size());
    }
    REQUIRE(resumed.update_pair(games.a()[i], games.b()[i], games.outcomes[i]) ==
            unbroken.update_pair(games.a()[i], games.b()[i], games.outcomes[i]));
  }
  CHECK(resumed.note() == "games");
  CHECK(resumed.save() == unbroken.save());
  CHECK(std::ranges::max(sizes) < 1.3 * sizes[1]);
}

TEST_CASE("a change of columns keeps what the others taught") {
  PairModel model = learned_from(rock_paper_scissors(3000, 3, 1));
  const std::array<std::optional<std::size_t>, 4> columns{0, 1, std::nullopt, std::nullopt};
  model.change_columns(columns);
  CHECK(accuracy(model, rock_paper_scissors(1000, 4, 2)) > 0.97);
}

TEST_CASE("what a model cannot learn is refused, and leaves no trace") {
  const std::array row{1.0, 2.0};
  PairModel model = learned_from(rock_paper_scissors(50, 2, 1));
  const Bytes before = model.save();
  CHECK_THROWS_WITH_AS(model.update(row, 1), Contains("explicit pairs"), InvalidInput);
  CHECK_THROWS_AS(model.update_pair(row, std::array{1.0}), InvalidInput);
  CHECK_THROWS_AS(model.update_pair(row, row, HUGE_VAL), InvalidInput);
  model.update_pair(row, row, missing);
  CHECK(model.save() == before);

  PairModel alike(2, {.form = PairForm::symmetric, .loss = Loss()});
  CHECK_THROWS_WITH_AS(alike.update(row, 1), Contains("similarity_logistic"), InvalidOptions);
  CHECK_THROWS_WITH_AS(PairModel(2, {.loss = Loss::named("similarity_logistic")}),
                       Contains("symmetric form"), InvalidOptions);
  CHECK_THROWS_AS(PairModel(2, {.budget = max_pair_budget + 1}), InvalidOptions);
  CHECK_THROWS_WITH_AS((void)pair_form("skew"), Contains("antisymmetric"), InvalidOptions);
}

}  // namespace
}  // namespace pairstream::testing
