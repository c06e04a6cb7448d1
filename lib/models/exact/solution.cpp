#include "models/exact/solution.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "adapt/model_options.hpp"
#include "models/exact/full_basis.hpp"
#include "models/exact/rounded_loss.hpp"
#include "models/exact/weights.hpp"

namespace pairstream::exact {
namespace {

constexpr double all_pairs_tolerance = 1e-10;
/// Far below the error of sampling itself.
constexpr double sampled_tolerance = 1e-5;

/// A loss with corners is approached through roundings of it, each this much tighter than the last.
constexpr double rounding_shrink = 4;
constexpr double first_rounding = 0.25;
constexpr double all_pairs_corner_tolerance = 1e-4;
constexpr double sampled_corner_tolerance = 1e-2;

double tolerance_for(const Problem& problem, bool sampled) {
  if (problem.solver.tolerance) return *problem.solver.tolerance;
  if (problem.loss->smooth()) return sampled ? sampled_tolerance : all_pairs_tolerance;
  return sampled ? sampled_corner_tolerance : all_pairs_corner_tolerance;
}

/// Tightens the rounding until that no longer moves the minimiser. `risk` ends with the last one.
pairs::Progress minimise_with_corners(pairs::Risk& risk, Dense& weights, pairs::Limits limits) {
  const Loss loss = risk.loss;
  // Margins are of order 1, and a gap is in the outcome's units, as the weights then are.
  const double size = simd::norm(weights);
  double radius = first_rounding * (loss->kind() == LossKind::gap && size > 0 ? size : 1);
  for (std::size_t used = 0, stage = 0;; ++stage, radius /= rounding_shrink) {
    risk.loss = rounded(loss, radius);
    Dense move = weights;
    const pairs::Progress progress =
        pairs::minimise(risk, weights, {limits.tolerance, limits.iterations - used});
    used += std::max<std::size_t>(progress.iterations, 1);
    simd::add(move, -1, weights);
    const bool still = stage > 0 && simd::norm(move) <= limits.tolerance * simd::norm(weights);
    if (still || !progress.converged) return {progress.converged, used};
    if (used >= limits.iterations) return {false, used};
  }
}

/// `online_raw` is the online model, on the raw features of the problem's support set.
std::shared_ptr<const Solution> solve_posed(Problem posed, pairs::Examples examples,
                                            const Dense& online_raw) {
  posed.solver.validate();
  if (!std::isnormal(posed.lambda)) {
    throw InvalidInput(
        "there is nothing to fit: it takes two rows with different outcomes and positive weights");
  }
  posed.outcomes = examples.outcomes;
  fade(examples.weights, examples.outcomes, posed.options.half_life);
  pairs::PairSet set(posed.support, examples.rows.front().size(), examples, posed.solver.max_pairs,
                     posed.options.seed);
  Dense start = pairs::zero_weights(posed.form, posed.support->width());
  if (set.rows().size() <= posed.options.budget) {
    set.rebase(std::make_shared<FullBasis>(posed.support->support(), set.rows()));
    start = pairs::zero_weights(posed.form, set.basis()->width());
  } else {
    // The whitener W has W K W' = I, so W K undoes W'.
    const pairs::Transform gram(posed.support->gram());
    const Dense online = posed.support->whitener().after(gram).forward(online_raw);
    if (std::isfinite(simd::norm(online))) start = online;
    pairs::restrict_to(posed.form, start);
  }
  return std::make_shared<Solution>(std::make_shared<Problem>(std::move(posed)), std::move(set),
                                    std::move(start));
}

}  // namespace

Solution::Solution(std::shared_ptr<const Problem> posed, pairs::PairSet weighted, Dense start)
    : problem(std::move(posed)), pairs(std::move(weighted)), solved_loss(problem->loss) {
  pairs::Risk objective = risk();
  const pairs::Limits limits{tolerance_for(*problem, pairs.sampled()),
                             problem->solver.max_iterations};
  progress = solved_loss->smooth() ? pairs::minimise(objective, start, limits)
                                   : minimise_with_corners(objective, start, limits);
  solved_loss = objective.loss;
  model = std::make_shared<Expansion>(problem->form, dimension(), pairs.basis(), pairs.basis(),
                                      std::move(start));
  mean_features.reset(1, pairs.basis()->width());
  pairs.visit_rows([&](const pairs::Side& side) {
    simd::add_rows(side.features, side.weights, mean_features[0]);
  });
}

double Solution::score(Row row) const {
  check_row(row, dimension());
  double value = 0;
  model->evaluate(Rows(row, row.size()), mean_features, std::span(&value, 1));
  return value;
}

pairs::PairSet Solution::pairs_of(const LabelledRows& data, bool extend) const {
  pairs::PairSet set(pairs.basis(), dimension(), checked_examples(data, dimension()),
                     problem->solver.max_pairs, problem->options.seed);
  if (auto wider = extend ? pairs.basis()->extended(set.rows()) : nullptr) {
    set.rebase(std::move(wider));
  }
  return set;
}

std::shared_ptr<const Solution> Solution::reweighted(std::span<const double> weights) const {
  pairs::PairSet set = pairs;
  set.reweigh(weights);
  return std::make_shared<Solution>(problem, std::move(set), model->weights);
}

std::shared_ptr<const Solution> solve(const LabelledRows& data, const RankerOptions& options,
                                      const SolverOptions& solver) {
  const std::size_t dimension = data.rows.width();
  pairs::Examples examples = checked_examples(data, dimension);
  RankLearner learner(dimension, validated(dimension, options), false);
  for_each_draw(examples.weights, [&](std::size_t i) {
    learner.learn(data.rows[i], data.outcomes[i]);
    learner.advance();
  });
  learner.settle();
  const ScoreModel& model = learner.model();
  Dense raw(1, model.support().width());
  simd::widen(model.weights(), raw[0]);
  return solve_posed({learner,
                      options,
                      solver,
                      pairs::Form::difference,
                      learner.loss(),
                      learner.summary().regularization,
                      std::make_shared<pairs::SupportBasis>(model.support()),
                      {}},
                     std::move(examples), raw);
}

std::shared_ptr<const Solution> solve(const LabelledRows& data, const PairModelOptions& options,
                                      const SolverOptions& solver) {
  const std::size_t dimension = data.rows.width();
  pairs::Examples examples = checked_examples(data, dimension);
  PairLearner learner(dimension, validated(dimension, options), false);
  for_each_draw(examples.weights,
                [&](std::size_t i) { learner.learn(data.rows[i], data.outcomes[i]); });
  learner.settle();
  const pairs::TrackedModel& model = learner.model();
  return solve_posed({Problem::General{options, learner},
                      shared_options(options),
                      solver,
                      learner.form(),
                      learner.loss(),
                      model.lambda(),
                      model.basis(),
                      {}},
                     std::move(examples), model.raw_weights());
}

Dense online_weights(const Solution& solution) {
  const pairs::SupportBasis& support = *solution.problem->support;
  if (solution.pairs.basis().get() == &support) return solution.model->weights;
  const Rows rows = solution.pairs.rows();
  return pairs::Transform::regress(solution.pairs.basis()->features(rows),
                                   support.whitener().features(support.features(rows)))
      .back(solution.model->raw);
}

}  // namespace pairstream::exact
