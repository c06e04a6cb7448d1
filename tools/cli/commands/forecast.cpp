#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "commands/commands.hpp"
#include "forecast/forecast_settings.hpp"
#include "forecast/forecast_state.hpp"
#include "input/text.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "saving_loop.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

struct NamedForecaster {
  Forecaster forecaster;
  ForecastNote note;
};

NamedForecaster resume_forecaster(ByteView checkpoint, const ForecastSettings& settings) {
  Forecaster forecaster = Forecaster::load(checkpoint);
  ForecastNote note = ForecastNote::of(forecaster);
  if (note.keyed == settings.labels.key.empty()) {
    throw InvalidState(note.keyed ? "the checkpoint has keys, so it needs --key"
                                  : "the checkpoint was saved without --key");
  }
  settings.require_agreement(forecaster.options());
  say(fmt::format("resuming {} after row {}", settings.state, note.rows));
  return {std::move(forecaster), std::move(note)};
}

/// The columns to forecast: a checkpoint's, or else those that the options and the input give.
Features forecast_features(Reader& reader, const ForecastSettings& settings,
                           const std::optional<NamedForecaster>& saved) {
  // The output numbers its own rows under that name.
  if (const auto row = std::ranges::find(reader.names(), "row");
      row != reader.names().end() && settings.features.features.empty()) {
    reader.claim(row - reader.names().begin());
    say("the column 'row' is taken for a row number, and is not forecast");
  }
  if (!saved) return {reader, settings.features};
  const std::vector<std::string>& columns = saved->note.columns;
  if (settings.features.features.empty() && settings.features.ignore.empty()) {
    return from_state_file(settings.state, [&] { return Features::of_model(reader, columns); });
  }
  Features features(reader, settings.features, {columns, {}, {}});
  if (features.names() == columns) return features;
  throw InvalidState(
      fmt::format("{}: the checkpoint forecasts {}, not {}; start a new state for other columns",
                  settings.state, quote_all(columns), quote_all(features.names())));
}

/// Carries each row from the reader, through the forecaster, to standard output.
class ForecastFeed {
 public:
  ForecastFeed(const ForecastSettings& settings, Reader& reader, Output& output,
               std::optional<NamedForecaster> saved)
      : settings_(&settings),
        reader_(&reader),
        output_(&output),
        intervals_(settings.intervals()),
        labels_(reader, settings.labels),
        features_(forecast_features(reader, settings, saved)),
        blank_(features_.names().size(), missing),
        model_(saved ? std::move(*saved)
                     : NamedForecaster{Forecaster(blank_.size(), settings.options()),
                                       {features_.names(), !settings.labels.key.empty()}}) {
    describe_input(reader, features_);
    write_header();
  }

  void take(Tally& tally) {
    ++model_.note.rows;
    try {
      const Row readings = features_.read();
      write(update(readings, labels_.required_key(), clock()));
    } catch (const InvalidInput& error) {
      tally.count_bad_row(model_.note.rows, reader_->line(), error.what());
      write(pass_over());
    }
  }

  /// The forecasts reach the disk first, so that no saved row lacks its line.
  void save(const CheckpointFile& file) {
    output_->sync();
    model_.forecaster.set_note(model_.note.text());
    file.write(model_.forecaster.save());
  }

  void summarise() const {
    say_accuracy(model_.forecaster.summary(), model_.note.columns, intervals_);
  }

 private:
  Forecast update(Row readings, std::string_view key, double time) {
    const Forecast due = model_.forecaster.update(readings, key, time);
    return settings_->ahead ? model_.forecaster.forecast(key) : due;
  }

  /// A bad row keeps its place in time as a missing one, so its neighbours are not joined.
  Forecast pass_over() {
    const std::string_view key = model_.note.keyed ? labels_.key() : "";
    if (!model_.note.keyed || model_.forecaster.contains(key)) return update(blank_, key, missing);
    return {blank_, blank_, blank_};
  }

  /// A time that cannot be read costs the search for gaps, and not the row.
  double clock() {
    try {
      return labels_.clock();
    } catch (const InvalidInput& error) {
      if (!std::exchange(warned_of_time_, true)) {
        say(fmt::format("row {}: {}; no gap can be found beside such a time", model_.note.rows,
                        error.what()));
      }
      return missing;
    }
  }

  void write_header() {
    std::vector<std::string> names{"row"};
    if (!settings_->labels.time.empty()) names.emplace_back("time");
    if (model_.note.keyed) names.emplace_back("key");
    for (const std::string& name : features_.names()) {
      names.push_back(name);
      if (intervals_) names.insert(names.end(), {name + "_lower", name + "_upper"});
    }
    std::set<std::string_view> seen;
    for (const std::string& name : names) {
      if (seen.insert(name).second) continue;
      throw InvalidOptions(fmt::format(
          "the output would have two columns named {}; leave the input's out with --ignore",
          quote(name)));
    }
    for (const std::string& name : names) output_->text(name);
    output_->end_row();
  }

  void write(const Forecast& forecast) {
    output_->count(model_.note.rows);
    if (!settings_->labels.time.empty()) output_->text(labels_.time());
    if (model_.note.keyed) output_->text(labels_.key());
    for (std::size_t j = 0; j < blank_.size(); ++j) {
      output_->number(forecast.value[j]);
      if (intervals_) output_->number(forecast.lower[j]).number(forecast.upper[j]);
    }
    output_->end_row();
  }

  const ForecastSettings* settings_;
  Reader* reader_;
  Output* output_;
  bool intervals_;
  Labels labels_;
  Features features_;
  std::vector<double> blank_;
  NamedForecaster model_;
  bool warned_of_time_ = false;
};

class ForecastCommand final : public Command {
 public:
  void declare(Arguments& arguments) override { settings_.declare(arguments); }

  void run() override {
    std::optional<CheckpointFile> file;
    if (!settings_.state.empty()) file.emplace(settings_.state);
    std::optional<NamedForecaster> saved = from_state_file(settings_.state, [&] {
      const std::optional<Bytes> checkpoint = file ? file->read() : std::nullopt;
      return checkpoint ? std::optional(resume_forecaster(*checkpoint, settings_)) : std::nullopt;
    });

    Output output = Output::standard();
    std::optional<ForecastFeed> feed;
    SavingLoop loop(output, [&] {
      if (file) feed->save(*file);
    });
    Reader reader(settings_.input, loop.pause_handler());
    feed.emplace(settings_, reader, output, std::move(saved));
    loop.run(reader, [&](Tally& tally) { feed->take(tally); });
    feed->summarise();
  }

 private:
  ForecastSettings settings_;
};

}  // namespace

std::unique_ptr<Command> forecast_command() { return std::make_unique<ForecastCommand>(); }

}  // namespace pairstream::cli
