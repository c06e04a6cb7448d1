#include "pairstream/exact_fit.hpp"

#include <doctest/doctest.h>

#include "exact/studies.hpp"
#include "exact/theorems.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::testing {
namespace {

using doctest::Contains;

const RankerOptions fixed_choices{
    .gamma = 0.5, .regularization = 0.01, .scaling = Scaling{{0, 0}, {1, 1}}};

double probe(const ExactFit& fit) { return fit.compare(probe_a, probe_b); }

TEST_CASE("a weight of two is a row given twice, and a missing outcome is no row at all") {
  Dataset data = cauchy_rows(30, 1);
  std::vector<double> weights(30, 1e200);
  weights[4] *= 2;
  weights[7] = 0;
  const ExactFit weighted({data.rows(), data.outcomes, weights}, fixed_choices);
  data.readings.insert(data.readings.end(), {data[4][0], data[4][1]});
  data.outcomes.push_back(data.outcomes[4]);
  data.outcomes[7] = missing;
  const ExactFit repeated(labelled(data), fixed_choices);
  CHECK(std::abs(probe(weighted) - probe(repeated)) < 1e-9);
  CHECK(std::abs(weighted.score(probe_a) - repeated.score(probe_a)) < 1e-9);
  CHECK(repeated.summary().rows == 30);
  CHECK(repeated.summary().pairs == 900);
}

TEST_CASE("a half-life weights the rows by their age") {
  const Dataset data = cauchy_rows(60, 1);
  RankerOptions forgetful = fixed_choices;
  forgetful.half_life = 20;
  std::vector<double> weights(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) weights[i] = std::exp2(i / 20.0);
  CHECK(std::abs(probe(ExactFit(labelled(data), forgetful)) -
                 probe(ExactFit(labelled(data), fixed_choices).reweighted(weights))) < 1e-8);
}

TEST_CASE("the hinge's minimiser for two rows is the one worked out by hand") {
  // The risk is (1 - t) / 2 + lambda t^2 / |Phi|^2 up to the corner at t = 1.
  const std::array readings{0.0, 1.0};
  const std::array outcomes{0.0, 1.0};
  const double squared_length = 2 - 2 * std::exp(-1.0);
  for (const double lambda : {1.0, 0.01}) {
    const ExactFit fit({Rows(readings, 1), outcomes}, RankerOptions{.gamma = 1,
                                                                    .regularization = lambda,
                                                                    .scaling = Scaling{{0}, {1}},
                                                                    .kernel = {.linear = false},
                                                                    .loss = Loss::named("hinge")});
    CHECK(fit.summary().converged);
    CHECK(std::abs(fit.compare(std::array{1.0}, std::array{0.0}) -
                   std::min(1.0, squared_length / (4 * lambda))) < 1e-4);
  }
}

TEST_CASE("a fit on a support set, and one on sampled pairs, are near the full one") {
  const Dataset data = cauchy_rows(400, 1);
  RankerOptions options = fixed_choices;
  const ExactFit budgeted(labelled(data), options);
  const ExactFit sampled(labelled(data), options, {.max_pairs = 40'000});
  options.budget = 400;
  const ExactFit full(labelled(data), options);
  CHECK(std::abs(probe(budgeted) - probe(full)) < 1e-3);
  // One draw of a quarter of the pairs errs by about 0.045, so this is four standard errors.
  constexpr double sampling_tolerance = 0.045;
  constexpr std::uint64_t draws = 16;
  double mean = 0;
  for (RankerOptions drawn = fixed_choices; drawn.seed <= draws; ++drawn.seed) {
    mean += probe(ExactFit(labelled(data), drawn, {.max_pairs = 40'000})) / draws;
  }
  CHECK(std::abs(mean - probe(full)) < sampling_tolerance);
  CHECK(std::abs(sampled.shifted_risk() - full.shifted_risk()) < 0.005);
  CHECK(std::abs(full.shifted_risk(labelled(data)) - full.shifted_risk()) < 1e-12);
  CHECK_FALSE(budgeted.summary().sampled);
  CHECK(sampled.summary().sampled);
  CHECK(sampled.summary().pairs <= 40'000);
}

TEST_CASE("the fit says when it has not converged") {
  const Dataset data = cauchy_rows(50, 1);
  CHECK_FALSE(ExactFit(labelled(data), fixed_choices, {.max_iterations = 1}).summary().converged);
  CHECK(ExactFit(labelled(data), fixed_choices).summary().converged);
}

TEST_CASE("by default every loss converges, on few rows or many, with any outcome") {
  for (const std::string& name : Loss::names()) {
    const RankerOptions options{.budget = 32, .loss = Loss::named(name)};
    if (options.loss->kind() == LossKind::likeness) continue;
    for (const std::size_t rows : {2, 25, 150}) {
      INFO(name, " on ", rows, " rows");
      Dataset data = contaminated(cauchy_rows(rows, rows), 1);
      data.readings[1] = missing;
      CHECK(ExactFit(labelled(data), options).summary().converged);
      for (std::size_t i = 0; i < rows; ++i) data.outcomes[i] = data[i][0] > data[0][0] ? 1e6 : 0;
      data.outcomes[0] = 1e6 - data.outcomes[1];
      CHECK(ExactFit(labelled(data), options).summary().converged);
    }
  }
}

TEST_CASE("the ranker of a fit starts with its scores and goes on learning") {
  const Dataset data = autoregressive(6000, 4, 0.5, curved, 0.2, 1);
  const Dataset fresh = autoregressive(3000, 4, 0, curved, 0, 2);
  for (const std::size_t rows : {60, 600}) {
    CAPTURE(rows);
    const ExactFit fit(labelled(data, rows));
    Ranker ranker = Ranker::load(fit.ranker().save());
    CHECK(ranker.summary().learned == rows);
    CHECK(ranker.summary().regularization == fit.summary().regularization);
    for (std::size_t i = 0; i < 20; ++i) {
      CHECK(std::abs(ranker.compare(fresh[i], data[i]) - fit.compare(fresh[i], data[i])) < 0.02);
    }
    ranker.update(data.rows().slice(1000, 5000), std::span(data.outcomes).last(5000));
    CHECK(concordance(ranker, fresh) > concordance(fit, fresh) + 0.01);
  }
}

TEST_CASE("one online pass comes close to the exact fit on real streams" *
          doctest::skip(!has_real_data())) {
  double shortfall = 0;
  for (const char* name : holdout_streams) {
    const Dataset data = read_dataset(name);
    const Holdout split(data);
    const LabelledRows learned = labelled(data, split.learned);
    Ranker ranker(data.width());
    ranker.update(learned.rows, learned.outcomes);
    const ExactFit fit(learned, ranker.options(), {.max_pairs = 1});
    shortfall += (split.judge(fit, data) - split.judge(ranker, data)) / holdout_streams.size();
  }
  CHECK(shortfall < 0.005);
}

TEST_CASE("input that cannot be fitted is refused with the cause") {
  const std::array readings{0.0, 1.0, 2.0};
  const Rows rows(readings, 1);
  const std::array rising{0.0, 1.0, 2.0};
  CHECK_THROWS_WITH_AS(ExactFit({rows, std::array{1.0, 1.0, missing}}),
                       Contains("different outcomes"), InvalidInput);
  CHECK_THROWS_WITH_AS(ExactFit({rows.slice(0, 0), {}}), Contains("no row"), InvalidInput);
  CHECK_THROWS_WITH_AS(ExactFit({rows, rising, std::array{1.0, -1.0, 1.0}}), Contains("index 1"),
                       InvalidInput);
  CHECK_THROWS_AS(ExactFit({rows, std::array{0.0, 1.0}}), InvalidInput);
  CHECK_THROWS_AS(ExactFit({rows, std::array{0.0, 1.0, HUGE_VAL}}), InvalidInput);
  CHECK_THROWS_AS(ExactFit({rows, rising}, fixed_choices), InvalidOptions);
  CHECK_THROWS_AS(ExactFit({rows, rising}, RankerOptions(), {.tolerance = 0}), InvalidOptions);
  const ExactFit fit({rows, rising});
  CHECK_THROWS_AS((void)fit.score(probe_a), InvalidInput);
  CHECK_THROWS_WITH_AS((void)(fit.function() - ExactFit({rows, rising}).function()),
                       Contains("reweightings"), InvalidInput);
}

}  // namespace
}  // namespace pairstream::testing
