#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "options/given.hpp"
#include "options/shared.hpp"
#include "pace.hpp"
#include "pairstream/stream.hpp"

namespace pairstream::cli {

/// The columns that tell a stream something other than readings. Empty where there is none.
struct RoleOptions {
  std::string target;
  std::string status;
  std::string sequence;
  std::string id;
  std::string reset;
  std::string stopped;
};

/// The arguments of `run` and `watch`. An option that is left out takes a checkpoint's value.
struct StreamSettings {
  explicit StreamSettings(bool with_model) : learns(with_model) {}

  bool learns;
  InputOptions input;
  FeatureOptions features;
  LabelOptions labels;
  RoleOptions roles;

  Given<PipelineOptions> pipeline;
  bool no_relearn = false;
  Given<FleetOptions> fleet;
  bool model_per_key = false;
  std::optional<std::size_t> max_memory_mib;

  std::string state;
  double checkpoint_seconds = usual_checkpoint_seconds;
  bool change_columns = false;
  std::vector<std::string> renames;
  std::string events;
  std::string report;
  std::string metrics;

  void declare(Arguments& arguments);
  /// The ranker's options alone.
  void declare_model(Arguments& arguments);
  /// Throws InvalidOptions, before any file is touched.
  void validate() const;

  [[nodiscard]] PipelineOptions applied_to(PipelineOptions options) const;
  [[nodiscard]] FleetOptions applied_to(FleetOptions options) const;
  /// A Fleet with --key, and otherwise a Pipeline.
  [[nodiscard]] Stream new_stream(const Schema& schema) const;
};

}  // namespace pairstream::cli
