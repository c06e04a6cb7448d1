#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream::anomaly {

/// Hides counters (sensors that only increase) from the anomaly score, since each of their readings
/// is a new extreme. The drift monitor watches their rate instead.
class RunningTotals {
 public:
  explicit RunningTotals(std::size_t dimension);

  /// Returns the row with each running total held at one value. It is valid until the next call.
  Row update(Row row) { return rising_.empty() ? row : follow(row); }
  /// The same for the totals found so far. Nothing is learned.
  [[nodiscard]] std::vector<double> hidden(Row row) const;

  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive, std::size_t dimension);

 private:
  struct Rising {
    std::uint32_t sensor = 0;
    std::uint32_t rises = 0;
    double last = missing;
    double held = missing;  ///< Set once the sensor is found to be a running total.
  };

  Row follow(Row row);

  std::vector<Rising> rising_;  ///< Sensors that have never fallen, except by a wrap or reset.
  std::vector<double> row_;     ///< Scratch.
};

}  // namespace pairstream::anomaly
