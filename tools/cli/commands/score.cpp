#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "commands/commands.hpp"
#include "errors.hpp"
#include "fields/shape.hpp"
#include "options/given.hpp"
#include "options/shared.hpp"
#include "score/score_feed.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

struct ScoreSettings {
  std::string state;
  InputOptions input;
  ColumnSettings columns;
  Given<ShaperOptions> shape;
  Given<PipelineOptions> answers;
  std::vector<std::string> with;
};

class ScoreCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("--state", "F", settings_.state, "The saved model").required();
    ColumnSettings& columns = settings_.columns;
    declare_features(arguments, columns.features);
    declare_labels(arguments, columns.labels);
    declare_date_format(arguments, columns.labels);
    arguments.option("--target", "COL", columns.roles.target,
                     "An outcome to measure the concordance with");
    declare_status(arguments, columns.roles);
    settings_.shape.declare(arguments, Topic::shape);
    declare_tags(arguments, columns.labels);
    declare_with(arguments, settings_.with);
    settings_.answers.declare(arguments, "history");
    settings_.answers.declare(arguments, "within");
    declare_input(arguments, settings_.input);
  }

  void run() override {
    SavedModels models =
        load_state(settings_.state, [](ByteView checkpoint) { return SavedModels(checkpoint); });
    const PipelineOptions options =
        giving(settings_.with, settings_.answers.applied_to(models.options()));
    models.configure(options, std::ranges::any_of(std::array{"anomaly", "anomaly_rank", "sensor"},
                                                  [&](const char* name) {
                                                    return asks_for(settings_.with, name);
                                                  }));
    ColumnSettings& columns = settings_.columns;
    columns.shape = settings_.shape.applied_to(models.shape());
    columns.shape.validate();
    columns.needs_clock = columns.shape.hold > 0 || options.learning == Learning::failures;
    columns.wants_clock = options.history;
    if (models.per_key() && columns.labels.key.empty()) {
      throw InvalidState(settings_.state +
                         ": the checkpoint has a model for each key, so it needs --key");
    }
    Output output = Output::standard();
    Scorer scorer(models, columns.labels, settings_.with, output);
    RowLoop loop(settings_.input, [&] { output.flush(); });
    ScoreFeed feed(loop, models.rows(loop.reader(), columns), columns.has_tags(), scorer, output);
    loop.run(feed);
    feed.say_summary();
  }

 private:
  ScoreSettings settings_;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace pairstream::cli
