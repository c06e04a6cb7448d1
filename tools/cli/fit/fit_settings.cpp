#include "fit/fit_settings.hpp"

#include <fmt/core.h>

namespace pairstream::cli {

void FitSettings::declare(Arguments& arguments) {
  arguments.section("Columns");
  arguments.option("--target", "COL", stream.roles.target, "The outcome to rank by").required();
  arguments.option("--weight", "COL", weight, "How much each row counts");
  declare_features(arguments, stream.features);
  declare_labels(arguments, stream.labels);
  arguments.option("--sequence", "COL", stream.roles.sequence, "A counter, to skip replays by");
  arguments.option("--stopped", "COL", stream.roles.stopped, "Set on rows that take no part");
  stream.pipeline.option(arguments, "--label-delay", "N", &PipelineOptions::label_delay,
                         "Outcomes lag their rows by N");
  declare_input(arguments, stream.input);
  stream.declare_model(arguments);
  arguments.section("Solver");
  arguments.option("--max-pairs", "N", solver.max_pairs,
                   fmt::format("Past this many, pairs are sampled (default {})", solver.max_pairs));
  arguments.option("--tolerance", "X", solver.tolerance, "The last step, over the model's norm");
  arguments.option("--max-iterations", "N", solver.max_iterations,
                   fmt::format("Most Newton steps (default {})", solver.max_iterations));
}

void FitSettings::validate() const {
  stream.validate();
  solver.validate();
}

}  // namespace pairstream::cli
