#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/features.hpp"
#include "input/labels.hpp"
#include "input/reader.hpp"
#include "pairstream/shaper.hpp"

namespace pairstream::cli {

/// The columns that tell a stream something other than readings. Empty where there is none.
struct RoleOptions {
  std::string target{};
  std::string status{};
  std::string sequence{};
  std::string id{};
  std::string reset{};
  std::string stopped{};
  std::string failed{};  ///< Not a column: the status value that means a failure.
};

/// All that a command has been told of its input's columns.
struct ColumnSettings {
  FeatureOptions features{};
  LabelOptions labels{};
  RoleOptions roles{};
  ShaperOptions shape{};
  bool reads_outcomes = true;  ///< Otherwise the target is only kept from being a feature.
  /// Each time must be readable. Otherwise an unknown date format does not stop the run.
  bool needs_clock = false;
  bool wants_clock =
      false;  ///< Times are read if they can be, for history to start afresh at a gap.
  bool learns_from_order = false;  ///< Refuses time that runs backwards.
  bool doubts_flags = false;       ///< Refuses a status flag that is mostly set.

  [[nodiscard]] bool has_tags() const { return !labels.tag.empty(); }
};

/// Reads all of a line but its readings. With --tag, a target or a status that is no column is left
/// to be a tag.
class Roles {
 public:
  /// Claims the columns. `reader` must outlive this.
  Roles(Reader& reader, const ColumnSettings& settings);

  /// Valid until the reader moves. Throws InvalidInput for a bad line.
  [[nodiscard]] Observation read();
  /// Throws InvalidInput if there should be one, and the cell is not a whole number.
  [[nodiscard]] std::optional<std::int64_t> sequence(bool may_be_missing) const;
  /// These two read any column as they would the target's or the status's.
  [[nodiscard]] double outcome_in(Column column);
  [[nodiscard]] Status status_in(Column column);

  [[nodiscard]] bool has_sequence() const { return sequence_.has_value(); }
  [[nodiscard]] Labels& labels() { return labels_; }
  [[nodiscard]] std::optional<Column> target() const { return target_; }
  [[nodiscard]] std::optional<Column> status() const { return status_; }

 private:
  [[nodiscard]] bool is_set(std::optional<Column> column) const;
  void judge_flags(std::size_t flags, std::size_t set);

  Reader* reader_;
  ColumnSettings settings_;
  std::optional<Column> target_;
  std::optional<Column> status_;
  std::optional<Column> sequence_;
  std::optional<Column> id_;
  std::optional<Column> reset_;
  std::optional<Column> stopped_;
  Labels labels_;
  std::size_t flags_ = 0;
  std::size_t flags_set_ = 0;
};

}  // namespace pairstream::cli
