#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/anomaly/conditions.hpp"
#include "pairstream/events.hpp"

namespace pairstream::anomaly {

/// Removes the effect of the operating conditions from one stream's readings. Each reading becomes
/// what it would have been under the first known conditions, so it keeps its units and magnitude.
class Adjuster {
 public:
  Adjuster(std::size_t dimension, std::span<const std::size_t> given);

  /// Returns whether the row's conditions are known, and so whether it has been adjusted. Appends
  /// NewConditionsEvent and MissingEvent. `held` has the last value of each slow condition.
  bool update(Row readings, Row held, std::uint64_t row, std::vector<Event>& events);

  /// What adjusted() would be for this row, known or not. Nothing is learned.
  [[nodiscard]] std::vector<double> adjust(Row readings) const;

  /// These three describe the latest row. A condition's own column is NaN in the last two.
  [[nodiscard]] Row conditions() const { return present_; }
  [[nodiscard]] Row adjusted() const { return adjusted_; }
  /// As adjusted(), but a repeated reading stays repeated, so that a stuck sensor can be detected.
  [[nodiscard]] Row with_repeats() const { return with_repeats_; }
  [[nodiscard]] double predicted(std::size_t sensor) const { return model_.predicted()[sensor]; }

  /// What was subtracted from the sensor's reading.
  [[nodiscard]] double effect(std::size_t sensor) const {
    return predicted(sensor) - references_[sensor];
  }

  /// The conditions are learned again. `given` are their new positions.
  void change_columns(ColumnMap columns, std::span<const std::size_t> given);
  void persist(state::Archive& archive);

 private:
  void take_conditions(Row held, std::uint64_t row, std::vector<Event>& events);

  std::vector<std::size_t> given_;
  Conditions model_;
  std::vector<double> present_;
  std::vector<std::uint64_t> silent_rows_;  ///< Of each condition.
  std::uint64_t novel_for_ = 0;  ///< Known rows left before another NewConditionsEvent is allowed.
  std::vector<double> references_;  ///< The first prediction of each sensor.
  std::vector<double> last_;
  std::vector<double> with_repeats_;
  std::vector<double> adjusted_;
};

}  // namespace pairstream::anomaly
