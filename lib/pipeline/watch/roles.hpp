#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "monitor/anomaly/pool.hpp"
#include "pairstream/anomaly_monitor.hpp"
#include "pairstream/stream.hpp"
#include "pipeline/shared.hpp"

// A stream names its operating conditions and categories, and the monitors take them by position.
namespace pairstream::pipeline {

/// The positions, in order, of the columns that are not scored as sensors.
struct ColumnRoles {
  /// A category that is given has a column for each word. There are none until the stream has
  /// another column for them to explain.
  std::vector<std::size_t> given{};
  /// The word columns of the other categories. They get no anomaly score, because each is
  /// determined by the rest and a rare word is not a fault. Their shares are still watched for
  /// drift.
  std::vector<std::size_t> words{};
};

/// Throws InvalidOptions unless the conditions are some of the columns, and not all. An open schema
/// need not have them yet.
[[nodiscard]] ColumnRoles column_roles(const Schema& schema, const std::vector<std::string>& given);

[[nodiscard]] AnomalyOptions anomaly_options(const PipelineOptions& options,
                                             const ColumnRoles& roles);

/// The conditions' names after a change of columns. A retired column is no longer a condition.
[[nodiscard]] std::vector<std::string> given_after(std::vector<std::string> given,
                                                   const std::vector<Rename>& renames,
                                                   const Schema& changed);

/// The anomaly baseline that a fleet's keys share. Empty for a pipeline, or if `pool` is off.
using SharedPool = std::optional<Shared<anomaly::Pool>>;
[[nodiscard]] SharedPool new_pool(const Schema& schema, const PipelineOptions& options,
                                  const std::optional<FleetOptions>& fleet);

}  // namespace pairstream::pipeline
