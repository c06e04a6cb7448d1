#pragma once

#include <optional>
#include <string>

#include "pairwise/pair_columns.hpp"
#include "shared_options.hpp"

namespace pairstream::cli {

/// The arguments of `pairs`. An option that is left out takes a checkpoint's value.
struct PairSettings {
  InputOptions input;
  PairColumnOptions columns;
  LabelOptions labels;
  std::string target;
  std::string state;
  bool first_wins = false;
  bool frozen = false;
  std::optional<PairForm> form;
  RankerFlags model;

  void declare(Arguments& arguments);
  /// Throws InvalidOptions, before any file is touched.
  void validate() const;
  [[nodiscard]] bool has_outcomes() const { return !target.empty() || first_wins; }
  [[nodiscard]] bool learns() const { return has_outcomes() && !frozen; }

  [[nodiscard]] PairModelOptions applied_to(const PairModelOptions& options) const;
  /// Throws InvalidOptions, naming the first option that was given and differs from the saved one.
  void require_agreement(const PairModelOptions& saved) const;
};

}  // namespace pairstream::cli
