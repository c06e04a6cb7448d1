#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream::shape {

/// Carries forward (holds) the last value of each sensor of one key, until it is too old.
///
/// A sensor that did not report is always held. One that reported NaN is held only if it is slow,
/// meaning mostly NaN since its first reading. For any other sensor, NaN is a real gap.
class Holder {
 public:
  /// `limit` is ShaperOptions::hold.
  explicit Holder(std::size_t dimension = 0, std::optional<double> limit = {})
      : sensors_(dimension), limit_(limit) {}

  /// The row with held values in its gaps, valid as long as `fresh` and until the next call.
  /// `reported` is NaN for the sensors that did not report, and is empty if all did.
  [[nodiscard]] Row update(Row fresh, double clock, Row reported = {});

  /// Whether a row at `clock` lacks a reading that is expected from the sensor's usual interval.
  [[nodiscard]] bool is_overdue(std::size_t sensor, double clock, bool in_row) const;
  /// The usual time between the sensor's readings. Zero until it has had two.
  [[nodiscard]] double interval(std::size_t sensor) const { return sensors_[sensor].interval; }
  [[nodiscard]] std::size_t dimension() const { return sensors_.size(); }

  /// Adds sensors at the end.
  void widen(std::size_t dimension);
  void change_columns(ColumnMap columns);
  /// Forgets the values, and keeps each sensor's usual interval.
  void reset();
  void persist(state::Archive& archive);

 private:
  struct Sensor {
    double value = missing;
    double taken = missing;  ///< The time of `value`.
    double interval = 0;
    std::uint32_t readings = 0;  ///< These two stop counting once it is known whether it is slow.
    std::uint32_t blanks = 0;

    void take(double reading, double now);
    void take_blank();
    [[nodiscard]] bool is_slow() const;
  };

  [[nodiscard]] double time_at(double clock) const;
  [[nodiscard]] bool is_old(const Sensor& sensor) const;

  std::vector<Sensor> sensors_;
  std::optional<double> limit_;
  double now_ = 0;  // Counts rows until there is a clock, and stands still if that is set back.
  double clock_ = missing;
  bool none_slow_ = false;  // Every sensor is known not to be slow, so whole rows skip the loop.
  std::vector<double> held_;
};

}  // namespace pairstream::shape
