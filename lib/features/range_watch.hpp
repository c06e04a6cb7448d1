#pragma once

#include <vector>

#include "features/scaler.hpp"

namespace pairstream {

/// Notices when a sensor keeps reading outside the range that a model was built on: a constant one
/// that starts to vary, or one that moves to a new level. It is meant to see one row in every few
/// dozen, and each such row is called a look.
class RangeWatch {
 public:
  /// The range is that of `scaler`. A column in which `rows` already leave it often is not watched.
  RangeWatch(const Scaler& scaler, Rows rows);

  /// True, once, when a sensor has been outside for about nine looks in a row, or in a quarter of
  /// many more.
  [[nodiscard]] bool observe(const Scaler& scaler, Row row);

  void persist(state::Archive& archive);

 private:
  /// Per column, the recent share of looks that fell outside. NaN if it is not watched.
  std::vector<float> outside_;
  std::vector<float> z_;  ///< Room for a row in the scaler's units.
};

}  // namespace pairstream
