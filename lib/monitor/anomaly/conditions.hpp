#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/anomaly/regions.hpp"
#include "pairstream/regressor.hpp"

namespace pairstream::anomaly {

/// Predicts each sensor from the operating conditions.
///
/// The regressor learns each region of the conditions when it is first seen, and then stops
/// learning there. A later fault, however slow, therefore stays in the residuals.
class Conditions {
 public:
  /// Requires: `given` is sorted, and leaves at least one of the columns.
  Conditions(std::size_t dimension, std::span<const std::size_t> given);

  struct Found {
    bool known = false;              ///< The conditions have been seen and learned.
    std::vector<std::size_t> novel;  ///< The conditions whose values are unlike any seen before.
  };

  /// Predicts the row from its conditions, and learns from it if they are still new. `offsets`,
  /// unless empty, are first subtracted from the readings. A row that lacks a condition is unknown.
  Found update(Row conditions, Row readings, Row offsets = {});
  /// For the last row that was known. NaN for a condition, and for a sensor that was never seen.
  [[nodiscard]] Row predicted() const { return predicted_; }
  /// What predicted() would be for these conditions, known or not. Nothing is learned.
  [[nodiscard]] std::vector<double> predict(Row conditions) const;
  void persist(state::Archive& archive);

 private:
  /// The last prediction's mean squared error, relative to the usual errors. Also updates those.
  double relative_error(bool known);
  void renew_support();

  std::vector<std::size_t> given_;
  std::vector<std::size_t> explained_;
  Regressor regressor_;
  Regions regions_;
  std::vector<double> usual_errors_;
  double error_rows_ = 0;
  std::uint64_t learned_ = 0;
  double next_support_;  ///< In learned rows.
  std::vector<double> predicted_;
  std::vector<double> outputs_;  ///< Scratch.
  std::vector<double> guesses_;
};

}  // namespace pairstream::anomaly
