#pragma once

#include <array>

#include "fields/field.hpp"
#include "pairstream/conditional_embedding.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/robustness.hpp"

// The learners and the exact fit. Nested options are flattened.
namespace pairstream {

constexpr auto words_for(KernelShape /*any*/) { return std::array{"gaussian", "laplacian"}; }
constexpr auto words_for(RegressionLoss /*any*/) { return std::array{"squared", "huber"}; }
constexpr auto words_for(PairForm /*any*/) {
  return std::array{"product", "antisymmetric", "symmetric"};
}

void each_field(Is<Scaling> auto& scaling, auto&& visit) {
  visit({"centre"}, scaling.centre);
  visit({"scale"}, scaling.scale);
}

/// What the options of every kernel model have.
void each_model_field(auto& options, auto&& visit) {
  constexpr Topic model = Topic::model;
  visit({"budget", "Most rows in the support set", model}, options.budget);
  visit({"half_life", "Forget: a row counts half after this many more", model}, options.half_life);
  visit({"loss", "The loss", model}, options.loss);
  visit({"kernel", "The kernel", model}, options.kernel.shape);
  visit({"linear", "the kernel's linear part", model}, options.kernel.linear);
  visit({"gamma", "Fix the kernel's bandwidth; larger is more local", model}, options.gamma);
  visit({"regularization", "Fix lambda; larger is smoother", model}, options.regularization);
  if constexpr (requires { options.regularization_decay; }) {
    visit({"regularization_decay", "Divide lambda by the row count to this power", model},
          options.regularization_decay);
  }
  visit({"scaling"}, options.scaling);
  visit({"seed", "Of all that is drawn at random", model}, options.seed);
}

void each_field(Is<RankerOptions> auto& options, auto&& visit) { each_model_field(options, visit); }

void each_field(Is<RegressorOptions> auto& options, auto&& visit) {
  each_model_field(options, visit);
}

/// The loss that these options select, after defaults.
[[nodiscard]] inline Loss loss_of(const PairModelOptions& options) {
  const bool alike = options.form == PairForm::symmetric;
  return options.loss.value_or(alike ? Loss::named("similarity_logistic") : Loss());
}

void each_field(Is<PairModelOptions> auto& options, auto&& visit) {
  visit({"form", "Preferences are antisymmetric, and similarity is symmetric", Topic::model},
        options.form);
  each_model_field(options, visit);
}

void each_field(Is<ConditionalEmbeddingOptions> auto& options, auto&& visit) {
  visit({"output_budget"}, options.output_budget);
  each_field(options.regressor, visit);
}

void each_field(Is<ForecasterOptions> auto& options, auto&& visit) {
  constexpr Topic general = Topic::general;
  visit({"horizon", "How many rows ahead to look", general}, options.horizon);
  visit({"path", "After each row, write a line for every lead up to the horizon", general},
        options.path);
  visit({"lags", "How many rows to look back on", general}, options.lags);
  visit({"coverage", "Add NAME_lower and NAME_upper, which hold this share", general, "--interval"},
        options.coverage);
  visit({"max_step", "A longer step in time is a gap; seconds for dates (default: 1.5 usual steps)",
         general},
        options.max_step);
  visit({"max_bytes"}, options.max_bytes);
  each_field(options.regressor, visit);
}

void each_field(Is<SolverOptions> auto& options, auto&& visit) {
  visit({"max_pairs", "Past this many, pairs are sampled", Topic::solver}, options.max_pairs);
  visit({"tolerance", "The last step, over the model's norm", Topic::solver}, options.tolerance);
  visit({"max_iterations", "Most Newton steps", Topic::solver}, options.max_iterations);
}

void each_field(Is<BootstrapOptions> auto& options, auto&& visit) {
  visit({"level"}, options.level);
  visit({"replicates"}, options.replicates);
  visit({"block_length"}, options.block_length);
  visit({"refit"}, options.refit);
  visit({"seed"}, options.seed);
}

void each_field(Is<RankerStep> auto& step, auto&& visit) {
  visit({"score"}, step.score);
  visit({"rank"}, step.rank);
  visit({"influence", "The row's pull on the model."}, step.influence);
  visit({"concordance",
         "The share of the row's pairs that the score ordered rightly; NaN if it had none."},
        step.concordance);
  visit({"pair_share", "The share of the stream that the row can be paired with."},
        step.pair_share);
}

template <class Summary>
  requires Is<Summary, RankerSummary> || Is<Summary, RegressorSummary>
void each_field(Summary& summary, auto&& visit) {
  visit({"learned"}, summary.learned);
  visit({"support"}, summary.support);
  visit({"rebuilds"}, summary.rebuilds);
  visit({"gamma"}, summary.gamma);
  visit({"regularization"}, summary.regularization);
}

void each_field(Is<ConditionalEmbeddingSummary> auto& summary, auto&& visit) {
  visit({"regressor"}, summary.regressor);
  visit({"output_support"}, summary.output_support);
}

void each_field(Is<ColumnAccuracy> auto& column, auto&& visit) {
  visit({"forecasts"}, column.forecasts);
  visit({"error"}, column.error);
  visit({"naive_error"}, column.naive_error);
  visit({"coverage"}, column.coverage);
  visit({"cycle"}, column.cycle);
  visit({"seasonal_error"}, column.seasonal_error);
  visit({"seasonal_ratio"}, column.seasonal_ratio);
  visit({"glitches"}, column.glitches);
}

void each_field(Is<ForecasterSummary> auto& summary, auto&& visit) {
  visit({"rows"}, summary.rows);
  visit({"gaps"}, summary.gaps);
  visit({"replayed"}, summary.replayed);
  visit({"keys"}, summary.keys);
  visit({"error_ratio"}, summary.error_ratio);
  visit({"seasonal_ratio"}, summary.seasonal_ratio);
  visit({"coverage"}, summary.coverage);
  visit({"columns"}, summary.columns);
  visit({"regressor"}, summary.regressor);
}

void each_field(Is<FitSummary> auto& summary, auto&& visit) {
  visit({"converged"}, summary.converged);
  visit({"iterations"}, summary.iterations);
  visit({"rows"}, summary.rows);
  visit({"pairs"}, summary.pairs);
  visit({"sampled"}, summary.sampled);
  visit({"support"}, summary.support);
  visit({"gamma"}, summary.gamma);
  visit({"regularization"}, summary.regularization);
  visit({"loss"}, summary.loss);
  visit({"kernel_bound"}, summary.kernel_bound);
  visit({"norm"}, summary.norm);
}

}  // namespace pairstream
