#include "pairwise/pair_settings.hpp"

#include <fmt/core.h>

#include "pairstream/errors.hpp"
#include "pairstream/stream.hpp"

namespace pairstream::cli {

void PairSettings::declare(Arguments& arguments) {
  arguments.option("--state", "F", state, "Resume from F if it exists, and save to it if learning");
  arguments.flag("--frozen", frozen, "Only measure the saved model against the outcomes")
      .needs("--state");
  arguments.section("Columns");
  arguments.option("--target", "COL", target,
                   "Positive if the first wins or the two are alike; without it, only score");
  arguments.flag("--first-wins", first_wins, "In place of a target: the first member always won")
      .excludes("--target");
  declare_features(arguments, columns.features);
  arguments.option("--first", "A,B", columns.first, "The first member (default: a_*, *_a, ...)")
      .excludes("--features")
      .excludes("--ignore");
  arguments.option("--second", "C,D", columns.second, "The second member, in the same order")
      .needs("--first");
  declare_labels(arguments, labels);
  declare_input(arguments, input);
  model.declare(arguments);
  arguments.custom("--form", "NAME", "antisymmetric (preferences; default), symmetric or product",
                   [this](const auto& text) { form = pair_form(text); });
  arguments.footer(fmt::format("A pair model's default budget is {}, and its largest {}.",
                               PairModelOptions().budget, max_pair_budget));
}

void PairSettings::validate() const {
  if (!has_outcomes() && state.empty()) {
    throw InvalidOptions("pairs needs --target COL to learn from, or --state F to score with");
  }
  if (first_wins && form.value_or(PairForm::antisymmetric) != PairForm::antisymmetric) {
    throw InvalidOptions("--first-wins suits only the antisymmetric form; give a --target");
  }
  // With no --form, a saved model's may yet suit the loss.
  applied_to({.form = PairForm::product}).validate();
}

PairModelOptions PairSettings::applied_to(const PairModelOptions& options) const {
  const RankerOptions given = model.applied_to(shared_options(options));
  PairModelOptions result = options;
  result.form = form.value_or(options.form);
  result.budget = given.budget;
  result.gamma = given.gamma;
  result.regularization = given.regularization;
  result.half_life = given.half_life;
  result.seed = given.seed;
  if (model.loss) result.loss = model.loss;
  return result;
}

void PairSettings::require_agreement(const PairModelOptions& saved) const {
  if (form && *form != saved.form) {
    throw InvalidOptions(fmt::format("--form is {}, but the checkpoint's is {}; leave it out",
                                     to_string(*form), to_string(saved.form)));
  }
  const RankerOptions shared = shared_options(saved);
  require_same(PipelineOptions{.ranker = shared}, {.ranker = model.applied_to(shared)});
}

}  // namespace pairstream::cli
