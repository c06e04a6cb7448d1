#pragma once

#include <span>
#include <vector>

#include "pairstream/kernel.hpp"
#include "pairstream/rows.hpp"
#include "simd/kernel_row.hpp"
#include "state/archive.hpp"

namespace pairstream {

/// Puts readings in common units: z = (x - centre) / scale. A missing reading gives zero, and so
/// does every reading of an idle column, one that has not been seen to vary.
class Scaler {
 public:
  /// A machine that is either off or running leaves a wide gap between its readings, beside which
  /// all variation within a mode looks like nothing. Closing it makes z piecewise linear in x.
  enum class Gaps { kept, closed };

  /// Every column is idle.
  explicit Scaler(std::size_t dimension);
  /// Throws InvalidOptions unless `scaling` has `dimension` columns.
  Scaler(std::size_t dimension, const Scaling& scaling);
  /// Estimates each column's units from its quantiles, so that spikes do not move them.
  explicit Scaler(Rows rows, Gaps gaps = Gaps::kept);

  /// For simd::standardise.
  [[nodiscard]] simd::Units units(const float* stretch = nullptr, bool squash = false) const {
    return {centre_.data(), inverse_scale_.data(), gaps_, stretch, squash};
  }

  [[nodiscard]] std::size_t dimension() const { return centre_.size(); }
  /// NaN for a column that has had no reading.
  [[nodiscard]] std::span<const double> centre() const { return centre_; }
  /// Zero for an idle column.
  [[nodiscard]] std::span<const double> inverse_scale() const { return inverse_scale_; }
  /// The columns that are not idle, or 1 if all are.
  [[nodiscard]] std::size_t live_columns() const;

  void persist(state::Archive& archive);

 private:
  void estimate(std::size_t column, std::vector<double>& readings, Gaps gaps);
  std::vector<double> centre_;
  std::vector<double> inverse_scale_;
  std::vector<double> gaps_;  ///< Laid out as in simd::Units, and measured from the centre.
};

}  // namespace pairstream
