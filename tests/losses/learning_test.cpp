#include <doctest/doctest.h>

#include <cmath>
#include <memory>

#include "exact/studies.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::testing {
namespace {

/// |u - t|, with only what a user must write, and the two facts that differ from the defaults.
class AbsoluteLoss final : public LossFunction {
 public:
  [[nodiscard]] std::string name() const override { return "absolute"; }
  [[nodiscard]] double value(double u, double t) const override { return std::abs(u - t); }
  void derivatives(std::span<const double> u, std::span<const double> t, std::span<double> slope,
                   std::span<double> curvature) const override {
    for (std::size_t k = 0; k < u.size(); ++k) {
      slope[k] = std::copysign(1.0, t[k] - u[k]);
      curvature[k] = 0;
    }
  }
  [[nodiscard]] std::optional<double> lipschitz() const override { return 1; }
  [[nodiscard]] LossKind kind() const override { return LossKind::gap; }
  [[nodiscard]] bool smooth() const override { return false; }
};

Dataset scaled_rows(double unit) {
  Dataset data = autoregressive(3000, 4, 0.5, curved, 0, 1);
  for (double& outcome : data.outcomes) outcome = unit * (outcome + 100);
  return data;
}

TEST_CASE("every loss learns online, whatever the outcome's units") {
  const Dataset fresh = autoregressive(3000, 4, 0, curved, 0, 2);
  for (const std::string& name : Loss::names()) {
    if (Loss::named(name)->kind() == LossKind::likeness) continue;
    for (const double unit : {1e-9, 1.0, 1e9}) {
      INFO(name, " in units of ", unit);
      const Dataset data = scaled_rows(unit);
      Ranker ranker(4, {.loss = Loss::named(name)});
      ranker.update(data.rows(), data.outcomes);
      CHECK(concordance(ranker, fresh) > 0.92);
    }
  }
}

TEST_CASE("a loss of the gap gives comparisons in the outcome's units") {
  const Dataset data = scaled_rows(1000);
  const std::array high{0.7, 0.0, 0.0, 1.0};
  const std::array low{-0.7, 0.0, 0.0, -1.0};
  for (const char* name : {"squared", "log_cosh", "error_entropy"}) {
    CAPTURE(name);
    Ranker ranker(4, {.loss = Loss::named(name)});
    ranker.update(data.rows(), data.outcomes);
    CHECK(std::abs(ranker.compare(high, low) / (1000 * (curved(high) - curved(low))) - 1) < 0.15);
  }
}

TEST_CASE("under any loss a restored ranker keeps pace, through outcomes of any size") {
  Dataset data = scaled_rows(1);
  data.outcomes[300] = 1e300;
  data.outcomes[1300] = -1e30;
  for (const char* name :
       {"smoothed_hinge", "exponential", "squared", "log_cosh", "error_entropy"}) {
    CAPTURE(name);
    Ranker ranker(4, {.budget = 32, .loss = Loss::named(name)});
    ranker.update(data.rows().slice(0, 1000), std::span(data.outcomes).first(1000));
    Ranker restored = Ranker::load(ranker.save());
    for (Ranker* each : {&ranker, &restored}) {
      each->update(data.rows().slice(1000, 2000), std::span(data.outcomes).last(2000));
    }
    CHECK(restored.save() == ranker.save());
    CHECK(std::isfinite(ranker.score(data[0])));
  }
}

TEST_CASE("a loss of one's own learns, fits exactly, and loads when it is given again") {
  const Loss own(std::make_shared<AbsoluteLoss>());
  const Dataset data = cauchy_rows(1000, 1);
  const Dataset fresh = autoregressive(2000, 2, 0, wavy, 0, 2);
  Ranker ranker(2, {.loss = own});
  ranker.update(data.rows(), data.outcomes);
  CHECK(concordance(ranker, fresh) > 0.88);
  CHECK(Ranker::load(ranker.save(), own).score(data[0]) == ranker.score(data[0]));
  CHECK_THROWS_WITH_AS((void)Ranker::load(ranker.save()), doctest::Contains("'absolute'"),
                       InvalidState);

  const ExactFit fit(labelled(data, 400), ranker.options());
  CHECK(fit.summary().converged);
  CHECK(concordance(fit, fresh) > 0.85);

  PairModel model(2, {.loss = own});
  model.update(data.rows(), data.outcomes);
  CHECK(PairModel::load(model.save(), own).save() == model.save());
}

TEST_CASE("a ranker refuses a loss of likeness") {
  CHECK_THROWS_WITH_AS(Ranker(2, {.loss = Loss::named("similarity_logistic")}),
                       doctest::Contains("symmetric pair model"), InvalidOptions);
}

TEST_CASE("lambda decays with the number of rows, at a rate that keeps it consistent") {
  const Dataset data = cauchy_rows(400, 1);
  const RankerOptions options{.regularization = 0.2, .regularization_decay = 0.25};
  const double lambda = ExactFit(labelled(data), options).summary().regularization;
  CHECK(std::abs(lambda - 0.2 / std::pow(400, 0.25)) < 1e-12);
  CHECK_THROWS_AS(Ranker(2, {.regularization = 1, .regularization_decay = 0.5}), InvalidOptions);
  CHECK_THROWS_AS(Ranker(2, {.regularization_decay = 0.2}), InvalidOptions);
}

}  // namespace
}  // namespace pairstream::testing
