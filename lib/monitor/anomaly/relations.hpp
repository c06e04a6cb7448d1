#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/anomaly/grouping.hpp"
#include "monitor/footprint.hpp"
#include "simd/dense.hpp"
#include "state/archive.hpp"

namespace pairstream::anomaly {

/// The ridge regression of each sensor on the others of its group, all from one inverse covariance.
class Relations {
 public:
  explicit Relations(Membership membership);

  /// Writes each reading's residual. It is NaN before the first fit, for a missing reading, and
  /// where it depends strongly on a missing reading. `held` has each sensor's last value, and
  /// `whole` says that no reading is missing.
  void explain(std::span<const float> readings, std::span<const float> held, bool whole,
               std::span<float> residuals) const;
  /// In each group, the row's weight is `rows` times the smallest `trust` of the group's sensors.
  void learn(std::span<const float> held, std::span<const float> trust, float rows);
  /// `least_ridge` is added to the diagonal of the correlations. Returns each residual's variance
  /// under the new fit as a share of that under the old one, at most 1.
  std::vector<float> fit(double least_ridge);

  /// The absolute partial correlation of two sensors, given the rest of their group.
  [[nodiscard]] float link(std::size_t a, std::size_t b) const;
  [[nodiscard]] std::span<const std::uint32_t> group_of(std::size_t sensor) const {
    return groups_[membership_[sensor]].sensors;
  }
  /// The share of the sensor's variance that the fit leaves. One before the first fit.
  [[nodiscard]] float share(std::size_t sensor) const;
  [[nodiscard]] const Membership& membership() const { return membership_; }
  void locate(Footprint& footprint, bool learning) const;
  void persist(state::Archive& archive);

 private:
  struct Group {
    std::vector<std::uint32_t> sensors;
    double rows = 0;
    simd::Doubles sums;  ///< As simd::channels::add_moments lays them out.
    /// Row k has sensor k's coefficient in each residual. See ExtraRow for the last three rows.
    simd::Matrix weights;

    void fit(double least_ridge, std::span<float> gains);
    void explain(std::span<const float> readings, const float* values, bool whole,
                 float* residuals) const;
    void doubt_missing(std::span<const float> readings, std::span<float> residuals) const;
  };

  Membership membership_;
  std::vector<Group> groups_;
};

}  // namespace pairstream::anomaly
