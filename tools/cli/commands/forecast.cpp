#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/commands.hpp"
#include "errors.hpp"
#include "fields/models.hpp"
#include "fields/shape.hpp"
#include "forecast/accuracy_text.hpp"
#include "forecast/forecast_lines.hpp"
#include "input/shaped_rows.hpp"
#include "input/text.hpp"
#include "model_feed.hpp"
#include "options/given.hpp"
#include "options/shared.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

struct ForecastSettings {
  [[nodiscard]] std::vector<Role> roles() {
    std::vector<Role> all = roles_of(columns.labels);
    all.push_back({"--sequence", &columns.roles.sequence});
    return all;
  }

  InputOptions input;
  ColumnSettings columns;
  Given<ShaperOptions> shape;
  std::string state;
  std::vector<std::string> renames;
  bool ahead = false;
  Given<ForecasterOptions> model;
};

struct NamedForecaster {
  Forecaster forecaster;
  StateNote note;
  Shaper shaper{};  ///< Of a checkpoint.
};

NamedForecaster resume_forecaster(ByteView checkpoint, ForecastSettings& settings) {
  Forecaster forecaster = Forecaster::load(checkpoint);
  StateNote note = StateNote::parse(forecaster.note(), forecaster.dimension());
  if (note.columns.empty()) {
    throw InvalidState("the checkpoint was not saved by forecast, so its columns have no names");
  }
  note.agree_on(settings.roles(), settings.renames);
  for (const std::string& rename : settings.renames) {
    if (!note.is_of_role(rename)) {
      throw InvalidState(quote(rename) + " renames no column that has a role, such as time or key");
    }
  }
  if (note.keyed == settings.columns.labels.key.empty()) {
    throw InvalidState(note.keyed ? "the checkpoint has keys, so it needs --key"
                                  : "the checkpoint was saved without --key");
  }
  settings.model.require_agreement(forecaster.options());
  Shaper shaper = note.kept_shaper();
  shaper.freeze();
  settings.shape.require_agreement(shaper.options());
  say(fmt::format("resuming {} after row {}", settings.state, note.rows));
  return {std::move(forecaster), std::move(note), std::move(shaper)};
}

/// Rows of a checkpoint's columns, or else of those that the options and the input give.
ShapedRows forecast_rows(Reader& reader, const ForecastSettings& settings,
                         const std::optional<NamedForecaster>& saved) {
  const FeatureOptions& chosen = settings.columns.features;
  // The output numbers its own rows under that name.
  if (const auto row = reader.position_of("row"); row && chosen.features.empty()) {
    reader.claim(*row);
    say("the column 'row' is taken for a row number, and is not forecast");
  }
  if (!saved) {
    ShapedRows rows(reader, settings.columns);
    rows.fix_columns();
    return rows;
  }
  ShapedRows rows(reader, settings.columns, saved->shaper);
  if (rows.features() == nullptr || (chosen.features.empty() && chosen.ignore.empty())) return rows;
  const std::vector<std::string>& sensors = rows.features()->names();
  const Features features(reader, chosen, {sensors, {}, {}});
  if (features.names() == sensors) return rows;
  throw InvalidState(
      fmt::format("{}: the checkpoint forecasts {}, not {}; start a new state for other columns",
                  settings.state, quote_all(sensors), quote_all(features.names())));
}

/// Carries each row from the reader, through the forecaster, to standard output.
class ForecastFeed final : public ModelFeed<Forecaster> {
 public:
  ForecastFeed(const ForecastSettings& settings, RowLoop& loop, ShapedRows rows,
               NamedForecaster model, std::optional<CheckpointFile> file)
      : ModelFeed(loop, std::move(model.forecaster), std::move(model.note), std::move(file),
                  settings.columns.labels.output),
        settings_(&settings),
        tally_of_lines_(&loop.tally()),
        layout_{.intervals = settings.model.has("coverage"), .path = settings.model.has("path")},
        rows_(std::move(rows)),
        lines_(output_, settings.columns.labels, rows_.columns(), layout_),
        blank_(model_.dimension() * (layout_.path ? model_.options().horizon : 1), missing) {
    if (settings.columns.has_tags()) loop.tally().count_as("reading");
    describe_input(*reader_, rows_.features());
  }

  void take() override {
    try {
      rows_.take(use_, admit_);
    } catch (const InvalidInput& error) {
      if (settings_->columns.has_tags()) {
        tally_of_lines_->count_bad_line(reader_->line(), error.what());
      } else if (!is_numbered() || model_.admit_rejected(reader_->raw())) {
        pass_over({.key = rows_.labels().key(), .time = rows_.labels().time()}, error);
      }
    }
  }

  void end_input() override { rows_.finish(use_, /*keep_unfinished=*/!settings_->state.empty()); }

  void finish() override {
    if (!settings_->state.empty()) note_.keep(rows_.shaper());
    ModelFeed::finish();
  }

  void say_summary() const {
    for (const std::string& line : reading_lines(rows_.shaper().summary())) say(line);
    say_accuracy(model_.summary(), note_.columns, layout_.intervals);
  }

 private:
  [[nodiscard]] bool is_numbered() const { return !settings_->columns.roles.sequence.empty(); }

  /// A wide row, before its words have become columns.
  bool admit(Observation row) {
    if (!row.sequence) return true;
    padded_.assign(row.readings.begin(), row.readings.end());
    padded_.resize(model_.dimension(), missing);
    row.readings = padded_;
    row.clock = lenient_clock();
    return model_.admit(row);
  }

  void use(Observation row) {
    try {
      if (!settings_->columns.has_tags()) row.clock = lenient_clock();
      update(row);
    } catch (const InvalidInput& error) {
      pass_over({.key = row.key, .time = row.time}, error);
    }
  }

  void update(const Observation& row) {
    const Row readings =
        row.readings.empty() ? Row(blank_).first(model_.dimension()) : row.readings;
    const Forecast due = model_.update(readings, row.key, row.clock);
    if (layout_.path) {
      lines_.write(++note_.rows, row, model_.path(row.key));
    } else {
      lines_.write(++note_.rows, row, settings_->ahead ? model_.forecast(row.key) : due);
    }
  }

  /// A bad row keeps its place in time as a missing one, so its neighbours are not joined.
  void pass_over(const Observation& row, const InvalidInput& error) {
    const Rows none(blank_, model_.dimension());
    if (!note_.keyed || model_.contains(row.key)) {
      update(row);
    } else if (layout_.path) {
      lines_.write(++note_.rows, row, ForecastPath{none, none, none});
    } else {
      lines_.write(++note_.rows, row, Forecast{none[0], none[0], none[0]});
    }
    count_bad_row(error);
  }

  /// A row whose time cannot be read is still used; only a gap before it goes unnoticed.
  double lenient_clock() {
    try {
      return rows_.labels().clock();
    } catch (const InvalidInput& error) {
      if (!std::exchange(warned_of_time_, true)) {
        say(fmt::format("row {}: {}; no gap can be found beside such a time", note_.rows + 1,
                        error.what()));
      }
      return missing;
    }
  }

  const ForecastSettings* settings_;
  Tally* tally_of_lines_;
  ForecastLines::Layout layout_;
  ShapedRows rows_;
  ForecastLines lines_;
  std::vector<double> blank_;  ///< A missing reading for each lead that is written.
  std::vector<double> padded_;
  ShapedRows::Use use_ = [this](const Observation& row) { use(row); };
  ShapedRows::Admit admit_ = [this](const Observation& row) { return admit(row); };
  bool warned_of_time_ = false;
};

class ForecastCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    ColumnSettings& columns = settings_.columns;
    settings_.model.declare(arguments, Topic::general);
    arguments.flag("--ahead", settings_.ahead,
                   "Write the forecast made after each row, not the one made for it");
    arguments.option("--state", "F", settings_.state, "Resume from F if it exists, and save to it");
    arguments.option("--rename", "OLD=NEW", settings_.renames, "The time or the key has a new name")
        .needs("--state");
    declare_features(arguments, columns.features);
    declare_labels(arguments, columns.labels);
    arguments.option("--sequence", "COL", columns.roles.sequence,
                     "The sender's counter: replays are skipped");
    declare_date_format(arguments, columns.labels);
    for (const char* name : {"every", "hold", "wait_rows", "categories"}) {
      settings_.shape.declare(arguments, name);
    }
    declare_tags(arguments, columns.labels);
    arguments.at("--max-step").needs("--time");
    settings_.model.declare(arguments, Topic::model);
    declare_input(arguments, settings_.input);
  }

  void run() override {
    const ForecasterOptions options = settings_.model.applied_to({});
    options.validate();
    settings_.shape.applied_to({}).validate();
    std::optional<CheckpointFile> file;
    if (!settings_.state.empty()) file.emplace(settings_.state);
    std::optional<NamedForecaster> model = resume_state(settings_.state, [&](ByteView checkpoint) {
      return resume_forecaster(checkpoint, settings_);
    });
    ColumnSettings& columns = settings_.columns;
    columns.shape = model ? model->shaper.options() : settings_.shape.applied_to({});
    columns.needs_clock = columns.shape.hold > 0;
    columns.learns_from_order = true;

    RowLoop loop(model ? settings_.input : ShapedRows::patient(settings_.input, columns));
    ShapedRows rows = forecast_rows(loop.reader(), settings_, model);
    if (!model) {
      model = {Forecaster(rows.columns().size(), options),
               {.columns = rows.columns(), .keyed = !columns.labels.key.empty()}};
      model->note.agree_on(settings_.roles(), {});
    }
    ForecastFeed feed(settings_, loop, std::move(rows), std::move(*model), std::move(file));
    loop.run(feed);
    feed.say_summary();
  }

 private:
  ForecastSettings settings_;
};

}  // namespace

std::unique_ptr<Command> forecast_command() { return std::make_unique<ForecastCommand>(); }

}  // namespace pairstream::cli
