#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <string>

#include "commands/commands.hpp"
#include "errors.hpp"
#include "input/text.hpp"
#include "output/console.hpp"
#include "output/score_writer.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/concordance.hpp"
#include "pairstream/stream.hpp"
#include "row_loop.hpp"
#include "shared_options.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

/// The saved model, or each key's own.
class SavedModels {
 public:
  explicit SavedModels(ByteView checkpoint) {
    if (checkpoint_kind(checkpoint) == "ranker") {
      model_ = std::make_shared<Ranker>(Ranker::load(checkpoint));
      return;
    }
    Stream stream = Stream::load(checkpoint);
    if (stream.options().learning == Learning::none) {
      throw InvalidState("the checkpoint was saved by watch, so it has no model to score with");
    }
    columns_ = stream.schema().columns;
    if (stream.fleet_options().value_or(FleetOptions()).model_per_key) {
      by_key_ = std::move(stream);
    } else {
      model_ = stream.snapshot();
    }
  }

  [[nodiscard]] bool per_key() const { return by_key_.has_value(); }

  /// The model's own columns. A bare Ranker has no names for them, so it takes the features.
  [[nodiscard]] Features features(Reader& reader, const FeatureOptions& options) const {
    if (columns_.empty()) {
      Features features(reader, options);
      if (features.names().size() == model_->dimension()) return features;
      throw InvalidState(
          fmt::format("the checkpoint is for other columns: it has {}, and the input has {}",
                      model_->dimension(), quote_all(features.names())));
    }
    Features features = Features::of_model(reader, columns_);
    const auto used = [&](Column column) { return features.uses(column); };
    const std::vector<Column> named = reader.find_all("--features", options.features);
    if (std::ranges::any_of(reader.find_all("--ignore", options.ignore), used) ||
        (!named.empty() &&
         (named.size() != columns_.size() || !std::ranges::all_of(named, used)))) {
      throw InvalidState(fmt::format("--features or --ignore conflicts with the checkpoint's {}",
                                     quote_all(columns_)));
    }
    return features;
  }

  /// Throws InvalidInput if there is none.
  const Ranker& serving(std::string_view key) {
    if (by_key_) model_ = by_key_->snapshot(key);
    if (!model_) throw InvalidInput(fmt::format("there is no model for the key {}", quote(key)));
    return *model_;
  }

 private:
  std::vector<std::string> columns_;
  std::optional<Stream> by_key_;
  std::shared_ptr<const Ranker> model_;
};

class ScoreCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("--state", "F", state_, "The saved model").required();
    declare_features(arguments, feature_options_);
    declare_labels(arguments, label_options_);
    arguments.option("--target", "COL", target_, "An outcome to measure the concordance with");
    declare_input(arguments, input_);
  }

  void run() override {
    SavedModels models =
        from_state_file(state_, [&] { return SavedModels(read_checkpoint(state_)); });
    if (models.per_key() && label_options_.key.empty()) {
      throw InvalidState(state_ + ": the checkpoint has a model for each key, so it needs --key");
    }
    Output output = Output::standard();
    ScoreWriter scores(output, label_options_);
    Tally tally;
    Reader reader(input_, flush_and_show_progress(output, tally));
    Labels labels(reader, label_options_);
    std::optional<Column> target;
    if (!target_.empty()) target = reader.claim_numbers("--target", target_);
    Features features = models.features(reader, feature_options_);
    describe_input(reader, features);

    ConcordanceMeter meter;
    for_each_row(reader, output, tally, [&] {
      double score = missing;
      double rank = missing;
      try {
        const Row readings = features.read();
        const Ranker& model = models.serving(labels.key());
        const double outcome = target ? reader.number(*target) : missing;
        score = model.score(readings);
        rank = model.rank_of_score(score);
        if (target) meter.update(score, outcome);
      } catch (const InvalidInput& error) {
        tally.count_bad_row(tally.rows(), reader.line(), error.what());
      }
      scores.write(tally.rows(), score, rank, labels.time(), labels.key());
    });
    say(tally.summary());
    if (const auto value = meter.running()) say(fmt::format("concordance {:.4f}", *value));
  }

 private:
  std::string state_;
  std::string target_;
  InputOptions input_;
  FeatureOptions feature_options_;
  LabelOptions label_options_;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace pairstream::cli
