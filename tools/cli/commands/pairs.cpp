#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "commands/commands.hpp"
#include "fields/models.hpp"
#include "input/pair_columns.hpp"
#include "input/text.hpp"
#include "model_feed.hpp"
#include "options/given.hpp"
#include "options/shared.hpp"
#include "output/score_lines.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

struct PairSettings {
  InputOptions input;
  PairColumnOptions columns;
  LabelOptions labels;
  std::string target;
  std::string state;
  bool first_wins = false;
  bool frozen = false;
  Given<PairModelOptions> model;

  [[nodiscard]] bool has_outcomes() const { return !target.empty() || first_wins; }
  [[nodiscard]] bool learns() const { return has_outcomes() && !frozen; }

  void require_suitable(PairForm form) const {
    if (!first_wins || form == PairForm::antisymmetric) return;
    throw InvalidOptions("--first-wins suits only the antisymmetric form; give a --target");
  }
};

PairModel resume_pair_model(ByteView checkpoint, const PairSettings& settings) {
  PairModel model = PairModel::load(checkpoint);
  PairModelOptions saved = model.options();
  saved.loss = loss_of(saved);
  settings.model.require_agreement(saved);
  settings.require_suitable(saved.form);
  return model;
}

/// A saved model's columns, or else those that the options and the input give.
StateNote pair_note(Reader& reader, const PairSettings& settings,
                    const std::optional<PairModel>& saved) {
  StateNote note = saved ? StateNote::parse(saved->note(), 2 * saved->dimension()) : StateNote();
  if (!settings.learns()) note.rows = 0;
  if (!note.columns.empty() && !settings.columns.any_given()) return note;
  std::vector<std::string> chosen = choose_pair_columns(reader, settings.columns);
  if (saved && chosen.size() != 2 * saved->dimension()) {
    throw InvalidState(
        fmt::format("{}: the checkpoint is for members of {}, and the input's have {}",
                    settings.state, count_of(saved->dimension(), "column"), chosen.size() / 2));
  }
  // Only --first and --second say which saved column each of the input's stands for.
  if (note.columns.empty() || !settings.columns.first.empty()) note.columns = chosen;
  if (std::ranges::is_permutation(note.columns, chosen)) return note;
  throw InvalidState(fmt::format("{}: the checkpoint is for {}, not {}; see --first and --second",
                                 settings.state, quote_all(note.columns), quote_all(chosen)));
}

/// Carries each pair from the reader, through the model, to standard output.
class PairFeed final : public ModelFeed<PairModel> {
 public:
  PairFeed(const PairSettings& settings, RowLoop& loop, std::optional<Column> target, Labels labels,
           PairModel model, StateNote note, std::optional<CheckpointFile> file)
      : ModelFeed(loop, std::move(model), std::move(note), std::move(file), settings.labels.output),
        settings_(&settings),
        target_(target),
        labels_(std::move(labels)),
        features_(Features::of_model(*reader_, note_.columns)) {
    describe_input(*reader_, features_);
    if (target_ && features_.uses(*target_)) {
      throw InvalidOptions("--target names one of the model's own columns");
    }
    write_labels(output_.text("row").text("score"), settings.labels).end_row();
  }

  void take() override {
    ++note_.rows;
    double value = missing;
    try {
      value = score_then_learn();
    } catch (const InvalidInput& error) {
      count_bad_row(error);
    }
    output_.count(note_.rows).number(value);
    write_labels(output_, settings_->labels, labels_.time(), labels_.key()).end_row();
  }

  void say_accuracy() const {
    if (judged_ == 0) return;
    say(fmt::format("accuracy {:.4f}{}", right_ / judged_,
                    settings_->learns() ? ", scoring each pair before learning it" : ""));
  }

 private:
  double score_then_learn() {
    const Row both = features_.read();
    const Row a = both.first(model_.dimension());
    const Row b = both.last(model_.dimension());
    const double given = settings_->first_wins ? 1 : missing;
    const double outcome = target_ ? reader_->number(*target_) : given;
    const double value = model_.update_pair(a, b, settings_->learns() ? outcome : missing);
    if (std::isnan(outcome)) return value;
    ++judged_;
    if (value == 0) right_ += 0.5;
    if (outcome > 0 ? value > 0 : value < 0) ++right_;
    return value;
  }

  const PairSettings* settings_;
  std::optional<Column> target_;
  Labels labels_;
  Features features_;
  double judged_ = 0;
  double right_ = 0;
};

class PairsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("--state", "F", settings_.state,
                     "Resume from F if it exists, and save to it if learning");
    arguments
        .flag("--frozen", settings_.frozen, "Only measure the saved model against the outcomes")
        .needs("--state");
    arguments.section("Columns");
    arguments.option("--target", "COL", settings_.target,
                     "Positive if the first wins or the two are alike; without it, only score");
    arguments
        .flag("--first-wins", settings_.first_wins,
              "In place of a target: the first member always won")
        .excludes("--target");
    declare_features(arguments, settings_.columns.features);
    arguments
        .option("--first", "A,B", settings_.columns.first,
                "The first member (default: a_*, *_a, ...)")
        .excludes("--features")
        .excludes("--ignore");
    arguments
        .option("--second", "C,D", settings_.columns.second, "The second member, in the same order")
        .needs("--first");
    declare_labels(arguments, settings_.labels);
    declare_input(arguments, settings_.input);
    settings_.model.declare(arguments, Topic::model);
    arguments.footer(fmt::format("A pair model's budget is at most {}.", max_pair_budget));
  }

  void run() override {
    validate();
    std::optional<CheckpointFile> file;
    if (settings_.learns() && !settings_.state.empty()) file.emplace(settings_.state);
    const auto resume = [&](ByteView checkpoint) {
      return resume_pair_model(checkpoint, settings_);
    };
    std::optional<PairModel> model = settings_.learns() ? resume_state(settings_.state, resume)
                                                        : load_state(settings_.state, resume);

    RowLoop loop(settings_.input);
    const std::optional<Column> target = loop.reader().claim_numbers("--target", settings_.target);
    Labels labels(loop.reader(), settings_.labels);
    StateNote note = pair_note(loop.reader(), settings_, model);
    if (!model) model.emplace(note.columns.size() / 2, settings_.model.applied_to({}));
    PairFeed feed(settings_, loop, target, std::move(labels), std::move(*model), std::move(note),
                  std::move(file));
    loop.run(feed);
    feed.say_accuracy();
  }

 private:
  void validate() const {
    if (!settings_.has_outcomes() && settings_.state.empty()) {
      throw InvalidOptions("pairs needs --target COL to learn from, or --state F to score with");
    }
    settings_.require_suitable(settings_.model.applied_to({}).form);
    // With no --form, a saved model's form applies, so check against the form that allows any loss.
    settings_.model.applied_to({.form = PairForm::product}).validate();
  }

  PairSettings settings_;
};

}  // namespace

std::unique_ptr<Command> pairs_command() { return std::make_unique<PairsCommand>(); }

}  // namespace pairstream::cli
