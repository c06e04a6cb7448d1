#include "forecast/forecast_state.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "input/text.hpp"
#include "output/console.hpp"
#include "pairstream/errors.hpp"
#include "pairstream/stream.hpp"

namespace pairstream::cli {
namespace {

/// Past this many, the summary would bury the rest of what was said.
constexpr std::size_t most_columns_reported = 64;

std::optional<ForecastNote> parse_forecast_note(const Forecaster& forecaster) {
  try {
    const auto json = nlohmann::json::parse(forecaster.note());
    ForecastNote note{json.at("columns"), json.at("keyed"), json.at("rows")};
    if (note.columns.size() == forecaster.dimension()) return note;
    return std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // Another program may have put any text there.
  }
}

nlohmann::ordered_json number_or_null(std::optional<double> value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

nlohmann::ordered_json forecast_options_json(const ForecasterOptions& options) {
  const RegressorOptions& model = options.regressor;
  return {{"lags", options.lags},
          {"horizon", options.horizon},
          {"coverage", options.coverage},
          {"max_step", number_or_null(options.max_step)},
          {"budget", model.budget},
          {"gamma", number_or_null(model.gamma)},
          {"regularization", number_or_null(model.regularization)},
          {"half_life", number_or_null(model.half_life)},
          {"loss", name(model.loss)},
          {"seed", model.seed}};
}

nlohmann::ordered_json forecast_summary_json(const ForecasterSummary& summary,
                                             const std::vector<std::string>& names) {
  auto columns = nlohmann::ordered_json::array();
  for (std::size_t j = 0; j < names.size(); ++j) {
    const ColumnAccuracy& column = summary.columns[j];
    columns.push_back({{"name", names[j]},
                       {"forecasts", column.forecasts},
                       {"error", column.error},
                       {"naive_error", column.naive_error},
                       {"coverage", number_or_null(column.coverage)}});
  }
  const RegressorSummary& model = summary.regressor;
  return {{"rows", summary.rows},
          {"gaps", summary.gaps},
          {"keys", summary.keys},
          {"error_ratio", number_or_null(summary.error_ratio)},
          {"coverage", number_or_null(summary.coverage)},
          {"columns", columns},
          {"regressor",
           {{"learned", model.learned},
            {"support", model.support},
            {"rebuilds", model.rebuilds},
            {"gamma", model.gamma},
            {"regularization", model.regularization}}}};
}

}  // namespace

ForecastNote ForecastNote::of(const Forecaster& forecaster) {
  if (std::optional<ForecastNote> note = parse_forecast_note(forecaster)) return *note;
  throw InvalidState("the checkpoint was not saved by forecast, so its columns have no names");
}

std::string ForecastNote::text() const {
  return nlohmann::json{{"columns", columns}, {"keyed", keyed}, {"rows", rows}}.dump();
}

std::string describe_forecaster(ByteView checkpoint) {
  const Forecaster forecaster = Forecaster::load(checkpoint);
  const std::optional<ForecastNote> note = parse_forecast_note(forecaster);
  const std::vector<std::string> names =
      note ? note->columns : Schema::numbered(forecaster.dimension()).columns;
  return nlohmann::ordered_json{{"kind", checkpoint_kind(checkpoint)},
                                {"columns", names},
                                {"options", forecast_options_json(forecaster.options())},
                                {"summary", forecast_summary_json(forecaster.summary(), names)}}
      .dump();
}

void say_accuracy(const ForecasterSummary& summary, const std::vector<std::string>& columns,
                  bool with_coverage) {
  const auto covered = [&](std::optional<double> share) {
    return with_coverage && share ? fmt::format("; intervals held {:.1f}%", 100 * *share) : "";
  };
  say(fmt::format("learned from {}, with {} in time",
                  count_of(summary.regressor.learned, "transition"),
                  count_of(summary.gaps, "gap")));
  for (std::size_t j = 0; j < columns.size() && columns.size() <= most_columns_reported; ++j) {
    const ColumnAccuracy& column = summary.columns[j];
    if (column.naive_error == 0) continue;
    say(fmt::format("  {}: error {:.4g}, last value {:.4g}{}", quote(columns[j]), column.error,
                    column.naive_error, covered(column.coverage)));
  }
  if (!summary.error_ratio) {
    say("no column has varied, so there is no error to compare with repeating the last value");
    return;
  }
  say(fmt::format("root mean squared error is {:.3f} times that of repeating the last value{}",
                  *summary.error_ratio, covered(summary.coverage)));
}

}  // namespace pairstream::cli
