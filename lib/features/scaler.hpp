#pragma once

#include <span>
#include <vector>

#include "pairstream/kernel.hpp"
#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream {

/// Puts readings in common units: z = (x - centre) / scale. A missing reading gives zero, and so
/// does every reading of an idle column, one that has not been seen to vary.
class Scaler {
 public:
  /// Every column is idle.
  explicit Scaler(std::size_t dimension);
  /// Throws InvalidOptions unless `scaling` has `dimension` columns.
  Scaler(std::size_t dimension, const Scaling& scaling);
  /// Estimates each column's units from its quantiles, so that spikes do not move them.
  explicit Scaler(Rows rows);

  [[nodiscard]] std::size_t dimension() const { return centre_.size(); }
  /// NaN for a column that has had no reading.
  [[nodiscard]] std::span<const double> centre() const { return centre_; }
  /// Zero for an idle column.
  [[nodiscard]] std::span<const double> inverse_scale() const { return inverse_scale_; }
  /// The columns that are not idle, or 1 if all are.
  [[nodiscard]] std::size_t live_columns() const;

  void persist(state::Archive& archive);

 private:
  std::vector<double> centre_;
  std::vector<double> inverse_scale_;
};

}  // namespace pairstream
