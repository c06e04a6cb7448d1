#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "commands/commands.hpp"
#include "input/text.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairwise/pair_settings.hpp"
#include "saving_loop.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

/// A saved model's columns, or else those that the options and the input give.
PairNote note_for(Reader& reader, const PairSettings& settings,
                  const std::optional<PairModel>& saved) {
  PairNote note = saved ? PairNote::of(*saved) : PairNote();
  if (!note.columns.empty() && !settings.columns.any_given()) return note;
  note.columns = choose_pair_columns(reader, settings.columns);
  if (saved && note.columns.size() != 2 * saved->dimension()) {
    throw InvalidState(fmt::format(
        "{}: the checkpoint is for members of {}, and the input's have {}", settings.state,
        count_of(saved->dimension(), "column"), note.columns.size() / 2));
  }
  // Only --first and --second say which saved column each of the input's stands for.
  const std::vector<std::string> before = saved ? PairNote::of(*saved).columns : note.columns;
  if (before.empty() || !settings.columns.first.empty()) return note;
  if (std::ranges::is_permutation(before, note.columns)) return {before, note.rows};
  throw InvalidState(fmt::format("{}: the checkpoint is for {}, not {}; see --first and --second",
                                 settings.state, quote_all(before), quote_all(note.columns)));
}

/// Carries each pair from the reader, through the model, to standard output.
class PairFeed {
 public:
  PairFeed(const PairSettings& settings, Reader& reader, Output& output,
           std::optional<PairModel> saved)
      : settings_(&settings),
        reader_(&reader),
        output_(&output),
        target_(settings.target.empty()
                    ? std::nullopt
                    : std::optional(reader.claim_numbers("--target", settings.target))),
        labels_(reader, settings.labels),
        note_(note_for(reader, settings, saved)),
        features_(Features::of_model(reader, note_.columns)),
        model_(saved ? std::move(*saved)
                     : PairModel(note_.columns.size() / 2, settings.applied_to({}))) {
    describe_input(reader, features_);
    if (target_ && features_.uses(*target_)) {
      throw InvalidOptions("--target names one of the model's own columns");
    }
    if (!settings.learns()) note_.rows = 0;
    output.text("row").text("score");
    if (!settings.labels.time.empty()) output.text("time");
    if (!settings.labels.key.empty()) output.text("key");
    output.end_row();
  }

  void take(Tally& tally) {
    ++note_.rows;
    double value = missing;
    try {
      value = score_then_learn();
    } catch (const InvalidInput& error) {
      tally.count_bad_row(note_.rows, reader_->line(), error.what());
    }
    output_->count(note_.rows).number(value);
    if (!settings_->labels.time.empty()) output_->text(labels_.time());
    if (!settings_->labels.key.empty()) output_->text(labels_.key());
    output_->end_row();
  }

  void save(const CheckpointFile& file) {
    output_->sync();  // No saved row may lack its line.
    model_.set_note(note_.text());
    file.write(model_.save());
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
  Reader* reader_;
  Output* output_;
  std::optional<Column> target_;
  Labels labels_;
  PairNote note_;
  Features features_;
  PairModel model_;
  double judged_ = 0;
  double right_ = 0;
};

class PairsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override { settings_.declare(arguments); }

  void run() override {
    settings_.validate();
    std::optional<CheckpointFile> file;
    if (settings_.learns() && !settings_.state.empty()) file.emplace(settings_.state);
    std::optional<PairModel> saved = from_state_file(settings_.state, [&] { return load(file); });

    Output output = Output::standard();
    std::optional<PairFeed> feed;
    SavingLoop loop(output, [&] {
      if (file) feed->save(*file);
    });
    Reader reader(settings_.input, loop.pause_handler());
    feed.emplace(settings_, reader, output, std::move(saved));
    loop.run(reader, [&](Tally& tally) { feed->take(tally); });
    feed->say_accuracy();
  }

 private:
  [[nodiscard]] std::optional<PairModel> load(const std::optional<CheckpointFile>& file) const {
    std::optional<Bytes> checkpoint = file ? file->read() : std::nullopt;
    if (!settings_.learns()) checkpoint = read_checkpoint(settings_.state);
    if (!checkpoint) return std::nullopt;
    PairModel model = PairModel::load(*checkpoint);
    settings_.require_agreement(model.options());
    return model;
  }

  PairSettings settings_;
};

}  // namespace

std::unique_ptr<Command> pairs_command() { return std::make_unique<PairsCommand>(); }

}  // namespace pairstream::cli
