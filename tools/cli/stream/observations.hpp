#pragma once

#include <optional>

#include "input/features.hpp"
#include "input/labels.hpp"
#include "input/reader.hpp"
#include "pairstream/observation.hpp"
#include "stream/settings.hpp"

namespace pairstream::cli {

/// Turns the reader's rows into what a Stream takes.
class Observations {
 public:
  /// Claims the columns that have roles, and chooses the features among the rest.
  Observations(Reader& reader, const StreamSettings& settings, const ColumnHistory& history,
               bool needs_clock);

  /// The reader's row, valid until it moves. Throws InvalidInput for a bad row.
  [[nodiscard]] Observation read();
  /// Why the row's readings were left out, or nothing. A failure or an overhaul still counts when
  /// the readings that come with it are bad, as a dying machine's may well be.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

  [[nodiscard]] Features& features() { return features_; }
  [[nodiscard]] Labels& labels() { return labels_; }
  /// The features and the target, as the input spells them.
  [[nodiscard]] Schema schema() const;

 private:
  [[nodiscard]] bool is_set(std::optional<Column> column) const;
  [[nodiscard]] Status status() const;
  [[nodiscard]] Row readings(bool needed);

  Reader* reader_;
  std::optional<Column> target_;
  std::optional<Column> status_;
  std::optional<Column> sequence_;
  std::optional<Column> id_;
  std::optional<Column> reset_;
  std::optional<Column> stopped_;
  Labels labels_;
  Features features_;  // Last, since it takes the columns that are left.
  bool needs_clock_;
  std::string complaint_;
};

}  // namespace pairstream::cli
