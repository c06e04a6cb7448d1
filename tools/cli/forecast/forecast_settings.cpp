#include "forecast/forecast_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pairstream/errors.hpp"

namespace pairstream::cli {
namespace {

template <class T>
auto into(T ForecasterOptions::* member) {
  return [member](ForecasterOptions& options, const std::string& text) {
    parse_value(text, options.*member);
  };
}

template <class T>
auto into(T RegressorOptions::* member) {
  return [member](ForecasterOptions& options, const std::string& text) {
    parse_value(text, options.regressor.*member);
  };
}

}  // namespace

template <class Set>
Arguments& ForecastSettings::setting(Arguments& arguments, const std::string& name,
                                     const std::string& placeholder, const std::string& help,
                                     Set set) {
  return arguments.custom(name, placeholder, help, [this, name, set](const std::string& text) {
    given_.push_back({name, text, [set, text](ForecasterOptions& options) { set(options, text); }});
    ForecasterOptions alone;
    set(alone, text);
    alone.validate();
  });
}

void ForecastSettings::declare(Arguments& arguments) {
  const ForecasterOptions defaults;
  setting(arguments, "--horizon", "N",
          fmt::format("How many rows ahead to look (default {})", defaults.horizon),
          into(&ForecasterOptions::horizon));
  setting(arguments, "--lags", "N",
          fmt::format("How many rows to look back on (default {})", defaults.lags),
          into(&ForecasterOptions::lags));
  setting(arguments, "--interval", "P",
          "Add NAME_lower and NAME_upper, which hold this share, such as 0.9",
          into(&ForecasterOptions::coverage));
  arguments.flag("--ahead", ahead,
                 "Write the forecast made after each row, not the one made for it");
  arguments.option("--state", "F", state, "Resume from this if it exists, and save to it");
  declare_features(arguments, features);
  declare_labels(arguments, labels);
  arguments.option("--date-format", "F", labels.date_format, "Such as %d/%m/%Y").needs("--time");
  setting(arguments, "--max-step", "T",
          "A longer step in time is a gap; seconds for dates (default: 1.5 usual steps)",
          into(&ForecasterOptions::max_step))
      .needs("--time");
  declare_model(arguments);
  declare_input(arguments, input);
}

void ForecastSettings::declare_model(Arguments& arguments) {
  const RegressorOptions defaults;
  arguments.section("Model");
  setting(arguments, "--budget", "N",
          fmt::format("Most rows in the support set (default {})", defaults.budget),
          into(&RegressorOptions::budget));
  setting(arguments, "--half-life", "N", "Forget: a row counts half after N more",
          into(&RegressorOptions::half_life));
  setting(arguments, "--loss", "NAME", "squared (default), or huber to resist outliers",
          [](ForecasterOptions& options, const std::string& text) {
            options.regressor.loss = regression_loss(text);
          });
  setting(arguments, "--gamma", "X", "Fix the kernel's bandwidth; larger is more local",
          into(&RegressorOptions::gamma));
  setting(arguments, "--regularization", "X", "Fix lambda; larger is smoother",
          into(&RegressorOptions::regularization));
  setting(arguments, "--seed", "S", fmt::format("Of the sampling (default {})", defaults.seed),
          into(&RegressorOptions::seed));
}

ForecasterOptions ForecastSettings::options() const {
  ForecasterOptions options;
  for (const Given& given : given_) given.apply(options);
  return options;
}

void ForecastSettings::require_agreement(const ForecasterOptions& saved) const {
  for (const Given& given : given_) {
    ForecasterOptions wanted = saved;
    given.apply(wanted);
    if (wanted == saved) continue;
    throw InvalidOptions(fmt::format(
        "{} {} is not the checkpoint's value, which inspect shows; use that, or start a new state",
        given.name, given.text));
  }
}

bool ForecastSettings::intervals() const {
  return std::ranges::count(given_, "--interval", &Given::name) > 0;
}

}  // namespace pairstream::cli
