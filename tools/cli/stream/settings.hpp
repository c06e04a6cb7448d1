#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "pairstream/stream.hpp"
#include "shared_options.hpp"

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

  RankerFlags ranker;
  std::optional<double> false_alarm_rows;
  bool no_relearn = false;
  std::optional<std::size_t> label_delay;
  std::optional<std::size_t> max_pending;

  bool model_per_key = false;
  std::optional<std::size_t> max_memory_mib;
  std::optional<std::uint64_t> stale_rows;
  std::optional<double> stale_time;
  std::optional<std::uint64_t> drop_rows;

  std::string state;
  double checkpoint_seconds = 30;
  bool change_columns = false;
  std::vector<std::string> renames;
  std::string events;
  std::string report;
  std::string metrics;

  void declare(Arguments& arguments);
  /// Throws InvalidOptions, before any file is touched.
  void validate() const;

  [[nodiscard]] PipelineOptions applied_to(PipelineOptions options) const;
  [[nodiscard]] FleetOptions applied_to(FleetOptions options) const;
};

}  // namespace pairstream::cli
