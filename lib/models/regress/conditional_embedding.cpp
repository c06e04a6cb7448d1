#include "pairstream/conditional_embedding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "fields/models.hpp"
#include "models/regress/marginal.hpp"
#include "models/regress/output_basis.hpp"
#include "models/regress/ridge_learner.hpp"
#include "models/regress/shape.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

using Weights = std::span<const float>;

/// Lets the call for one row be the call for a batch.
template <class Batch>
double for_one_row(Row input, std::size_t dimension, Batch batch) {
  check_row(input, dimension);
  double value = 0;
  batch(Rows(input, dimension), std::span(&value, 1));
  return value;
}

}  // namespace

void ConditionalEmbeddingOptions::validate() const {
  regressor.validate();
  require_between("output_budget", static_cast<double>(output_budget), 2, max_budget);
  if (regressor.loss != RegressionLoss::squared) {
    throw InvalidOptions(
        "loss must be squared for a conditional embedding: its features are bounded already, and "
        "any other loss would bias its probabilities");
  }
}

struct ConditionalEmbedding::Impl {
  Impl(regress::Shape shape, const ConditionalEmbeddingOptions& chosen)
      : dimension(shape.validated(chosen.regressor)),
        options((chosen.validate(), chosen)),
        random(~chosen.regressor.seed),
        basis(shape.outputs, chosen.output_budget),
        marginals(shape.outputs),
        learner(shape.inputs, shape.outputs, basis.width(), chosen.regressor) {}

  void update(Row input, Row output) {
    if (std::ranges::any_of(output, [](double value) { return std::isnan(value); })) return;
    alignas(64) std::array<float, max_budget> features;
    learner.stage(input, {});
    if (basis.observe(output, features)) learner.hasten();
    if (learner.commit(output, features)) rebuild();
  }

  void rebuild() {
    const regress::Past past = learner.recall();
    const regress::OutputBasis old =
        std::exchange(basis, regress::OutputBasis(basis, past.outputs(), random));
    for (std::size_t k = 0; k < marginals.size(); ++k) {
      marginals[k] = regress::Marginal(basis.points(), past.outputs(), k);
    }
    simd::Matrix targets = basis.encode(past.outputs());
    const regress::Design design = learner.redesign(past, targets);
    if (!past.whole && old.size() > 0) {
      // The features move together, so that each row's weights still sum to 1.
      const simd::Matrix carried = basis.translate(old, past.fitted);
      regress::DesignFit::Discord total;
      for (const auto& [explained, chance] :
           learner.design_fit(design).discords(carried, targets)) {
        total = {total.explained + explained, total.chance + chance};
      }
      regress::reconcile(carried.values(), targets.values(), total, 1);
    }
    learner.restart(design, std::move(targets));
  }

  /// Calls `use(i, weights)` for each row i.
  template <class Use>
  void weigh(Rows inputs, Use use) const {
    alignas(64) std::array<float, max_budget> weights;
    learner.fit().predict(inputs, [&](std::size_t i, std::span<const float> features) {
      basis.decode(features, weights);
      use(i, Weights(weights).first(basis.size()));
    });
  }

  /// Writes `of(weights)` for each row.
  template <class Of>
  void answer(Rows inputs, std::span<double> values, Of of) const {
    check_rows(inputs, dimension.inputs);
    regress::check_room(values.size(), inputs.size(), 1);
    weigh(inputs, [&](std::size_t i, Weights weights) {
      values[i] = weights.empty() ? missing : of(weights);
    });
  }

  template <class Callable>
  void expectation(Rows inputs, const Callable& function, std::span<double> values) const {
    if (!function) throw InvalidInput("the function is empty; pass one that takes an output");
    std::array<double, max_budget> at_points;
    for (std::size_t j = 0; j < basis.size(); ++j) at_points[j] = function(basis.points()[j]);
    answer(inputs, values, [&](Weights weights) {
      // Relative to one of the values, so that a large offset does not amplify rounding errors.
      double sum = 0;
      for (std::size_t j = 0; j < weights.size(); ++j)
        sum += weights[j] * (at_points[j] - at_points[0]);
      return at_points[0] + sum;
    });
  }

  [[nodiscard]] const regress::Marginal& marginal(std::size_t column) const {
    if (column < marginals.size()) return marginals[column];
    throw InvalidInput(
        fmt::format("there is no output at index {}: there are {}", column, marginals.size()));
  }

  void persist(state::Archive& archive) {
    archive.field("random", random);
    archive.field("basis", basis);
    archive.field("marginals", marginals);
    const auto fits = [&](const regress::Marginal& one) { return one.points() == basis.size(); };
    archive.require(marginals.size() == dimension.outputs && std::ranges::all_of(marginals, fits),
                    "each output must have its cells");
    if (archive.loading()) {
      learner = regress::RidgeLearner(dimension.inputs, dimension.outputs, basis.width(),
                                      options.regressor);
    }
    archive.field("tracker", learner);
    archive.require(learner.has_whole_outputs(), "the sampled outputs must be finite");
  }

  regress::Shape dimension;
  ConditionalEmbeddingOptions options;
  Random random;
  regress::OutputBasis basis;
  std::vector<regress::Marginal> marginals;
  regress::RidgeLearner learner;
};

ConditionalEmbedding::ConditionalEmbedding(std::size_t dimension, std::size_t outputs,
                                           const ConditionalEmbeddingOptions& options)
    : impl_(std::in_place, regress::Shape{dimension, outputs}, options) {}

void ConditionalEmbedding::update(Row input, Row output) {
  impl_->dimension.check(input, output);
  impl_->update(input, output);
}

void ConditionalEmbedding::update(Rows inputs, Rows outputs) {
  impl_->dimension.check(inputs, outputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) impl_->update(inputs[i], outputs[i]);
}

double ConditionalEmbedding::expectation(Row input, const Function& function) const {
  return for_one_row(input, dimension(),
                     [&](Rows row, auto value) { expectation(row, function, value); });
}

void ConditionalEmbedding::expectation(Rows inputs, const Function& function,
                                       std::span<double> values) const {
  impl_->expectation(inputs, function, values);
}

double ConditionalEmbedding::probability(Row input, const Predicate& event) const {
  return for_one_row(input, dimension(),
                     [&](Rows row, auto value) { probability(row, event, value); });
}

void ConditionalEmbedding::probability(Rows inputs, const Predicate& event,
                                       std::span<double> values) const {
  impl_->expectation(inputs, event, values);
  for (double& value : values) value = std::clamp(value, 0.0, 1.0);
}

double ConditionalEmbedding::probability_above(Row input, double threshold,
                                               std::size_t column) const {
  return for_one_row(input, dimension(), [&](Rows row, auto value) {
    probability_above(row, threshold, column, value);
  });
}

void ConditionalEmbedding::probability_above(Rows inputs, double threshold, std::size_t column,
                                             std::span<double> values) const {
  if (std::isnan(threshold)) throw InvalidInput("threshold is NaN but must be a number");
  const regress::Marginal& marginal = impl_->marginal(column);
  impl_->answer(inputs, values,
                [&](Weights weights) { return marginal.probability_above(weights, threshold); });
}

double ConditionalEmbedding::quantile(Row input, double level, std::size_t column) const {
  return for_one_row(input, dimension(),
                     [&](Rows row, auto value) { quantile(row, level, column, value); });
}

void ConditionalEmbedding::quantile(Rows inputs, double level, std::size_t column,
                                    std::span<double> values) const {
  if (std::isnan(level) || level < 0 || level > 1) {
    throw InvalidInput(fmt::format("level is {} but must be between 0 and 1", level));
  }
  const regress::Marginal& marginal = impl_->marginal(column);
  impl_->answer(inputs, values, [&](Weights weights) { return marginal.quantile(weights, level); });
}

Rows ConditionalEmbedding::support() const { return impl_->basis.points(); }

void ConditionalEmbedding::weights(Row input, std::span<double> values) const {
  check_row(input, dimension());
  weights(Rows(input, dimension()), values);
}

void ConditionalEmbedding::weights(Rows inputs, std::span<double> values) const {
  check_rows(inputs, dimension());
  regress::check_room(values.size(), inputs.size(), impl_->basis.size());
  impl_->weigh(inputs, [&](std::size_t i, Weights weights) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::ranges::transform(weights, values.begin() + i * weights.size(),
                           [&](float weight) { return weight / total; });
  });
}

void ConditionalEmbedding::reset() {
  *this = ConditionalEmbedding(dimension(), outputs(), impl_->options);
}

std::size_t ConditionalEmbedding::dimension() const { return impl_->dimension.inputs; }

std::size_t ConditionalEmbedding::outputs() const { return impl_->dimension.outputs; }

const ConditionalEmbeddingOptions& ConditionalEmbedding::options() const { return impl_->options; }

ConditionalEmbeddingSummary ConditionalEmbedding::summary() const {
  return {impl_->learner.summary(), impl_->basis.size()};
}

Bytes ConditionalEmbedding::save() const { return state::save(*this); }

ConditionalEmbedding ConditionalEmbedding::load(ByteView bytes) {
  return state::load(bytes, ConditionalEmbedding(1));
}

void persist(state::Archive& archive, ConditionalEmbedding& embedding) {
  archive.configured(embedding);
}

}  // namespace pairstream
