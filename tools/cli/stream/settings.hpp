#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "fields/stream.hpp"
#include "live/mqtt.hpp"
#include "options/given.hpp"
#include "options/shared.hpp"
#include "pace.hpp"
#include "state_note.hpp"

namespace pairstream::cli {

/// The arguments of `run` and `watch`. An option that is left out takes a checkpoint's value.
struct StreamSettings {
  explicit StreamSettings(bool with_model) : learns(with_model) {}

  bool learns;
  InputOptions input;
  FeatureOptions features;
  LabelOptions labels;
  RoleOptions roles;

  Given<PipelineOptions> pipeline;
  Given<FleetOptions> fleet;
  std::optional<std::size_t> max_memory_mib;

  MqttOptions mqtt;
  std::optional<double> silent_seconds;

  std::string state;
  bool no_journal = false;
  double checkpoint_seconds = usual_checkpoint_seconds;
  bool change_columns = false;
  std::vector<std::string> renames;
  std::vector<std::string> with;
  std::string baseline;
  std::string events;
  std::string scores;
  std::string report;
  std::string metrics;

  void declare(Arguments& arguments);
  void declare_max_memory(Arguments& arguments);
  /// Takes the roles and the format that the broker's topics imply.
  void follow_topics();
  /// Throws InvalidOptions, before any file is touched.
  void validate() const;
  /// Takes the roles that were left out from `note`, and records them all there.
  void agree_on_roles(StateNote& note);

  [[nodiscard]] PipelineOptions applied_to(PipelineOptions options) const;
  [[nodiscard]] FleetOptions applied_to(FleetOptions options) const;
  /// How to read the input of a stream with these options.
  [[nodiscard]] ColumnSettings columns(const PipelineOptions& options) const;
  /// A Fleet with --key, and otherwise a Pipeline.
  [[nodiscard]] Stream new_stream(const Schema& schema) const;
};

}  // namespace pairstream::cli
