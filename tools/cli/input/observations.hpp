#pragma once

#include <functional>
#include <string>
#include <vector>

#include "input/roles.hpp"
#include "pairstream/stream.hpp"

namespace pairstream::cli {

/// Turns the reader's wide rows into what a Stream takes.
class Observations {
 public:
  /// Chooses among the columns that have no role.
  using ChooseFeatures = std::function<Features(Reader&, const FeatureOptions&)>;

  /// Claims the columns that have roles, and chooses the features among the rest.
  Observations(Reader& reader, const ColumnSettings& settings, const ChooseFeatures& choose);
  Observations(Reader& reader, const ColumnSettings& settings, const ColumnHistory& history = {});

  /// The reader's row, valid until it moves. Throws InvalidInput for a bad row.
  [[nodiscard]] Observation read();
  /// Why the row's readings were left out, or nothing. A failure or an overhaul still counts when
  /// the readings that come with it are bad, as a failing machine's often are.
  [[nodiscard]] const std::string& complaint() const { return complaint_; }

  [[nodiscard]] Features& features() { return features_; }
  [[nodiscard]] Labels& labels() { return roles_.labels(); }
  /// The features and the target, as the input spells them.
  [[nodiscard]] Schema schema() const;

 private:
  void read_readings(Observation& row, bool needed);

  Reader* reader_;
  Roles roles_;
  std::vector<Column> categories_;
  Features features_;  // After the others, since it takes the columns that are left.
  std::string target_;
  std::vector<std::string_view> words_;
  std::string complaint_;
};

}  // namespace pairstream::cli
