#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "options/arguments.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::cli {

/// Those of a library's `Options` that the user gave. The rest are the defaults, or a checkpoint's.
template <class Options>
class Given {
 public:
  /// `field` is a pointer to a member, or a function that returns one. A "{}" in `help` stands for
  /// the default.
  template <class Field>
  Arguments& option(Arguments& arguments, const std::string& name, const std::string& placeholder,
                    Field field, const std::string& help) {
    const auto show = [field](Options options) { return value_text(std::invoke(field, options)); };
    const auto take = [=, this](const std::string& text) {
      const auto set = [=](Options& options) { parse_value(text, std::invoke(field, options)); };
      Options tried;
      set(tried);
      settings_.push_back({name, set, show});
    };
    return arguments.custom(name, placeholder, fmt::format(fmt::runtime(help), show({})), take);
  }

  /// The options that every kernel model has, in the part of `Options` to which `model` leads.
  template <class Model>
  void declare_model(Arguments& arguments, Model model, const std::string& loss_help) {
    using Part = std::remove_cvref_t<std::invoke_result_t<Model, Options&>>;
    const auto declare = [&](const char* name, const char* placeholder, auto member, auto help) {
      const auto field = [=](Options& all) -> auto& { return std::invoke(model, all).*member; };
      option(arguments, name, placeholder, field, help);
    };
    arguments.section("Model");
    declare("--budget", "N", &Part::budget, "Most rows in the support set (default {})");
    declare("--half-life", "N", &Part::half_life, "Forget: a row counts half after N more");
    declare("--loss", "NAME", &Part::loss, loss_help);
    declare("--gamma", "X", &Part::gamma, "Fix the kernel's bandwidth; larger is more local");
    declare("--regularization", "X", &Part::regularization, "Fix lambda; larger is smoother");
    declare("--seed", "S", &Part::seed, "Of the sampling (default {})");
  }

  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::count(settings_, name, &Setting::name) > 0;
  }

  [[nodiscard]] Options applied_to(Options options) const {
    for (const Setting& setting : settings_) setting.set(options);
    return options;
  }

  /// Throws InvalidOptions, naming the first option given that `saved` does not share.
  void require_agreement(const Options& saved) const {
    const Options wanted = applied_to(saved);
    for (const auto& [name, set, show] : settings_) {
      if (show(wanted) == show(saved)) continue;
      throw InvalidOptions(fmt::format(
          "{} is {} but the checkpoint was made with {}; leave it out, or start a new state", name,
          show(wanted), show(saved)));
    }
  }

 private:
  struct Setting {
    std::string name;
    std::function<void(Options&)> set;
    std::function<std::string(Options)> show;
  };

  std::vector<Setting> settings_;
};

}  // namespace pairstream::cli
