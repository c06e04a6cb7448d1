#include "features/range_watch.hpp"

#include <algorithm>
#include <cmath>

namespace pairstream {
namespace {

constexpr float usual_range = 3;  // In units of the sensor's scale.
constexpr float familiar_share = 0.03F;
constexpr float look_weight = 1.F / 32;
constexpr float departed_share = 0.25F;

bool is_far(float z) { return std::isgreater(std::abs(z), usual_range); }

bool is_outside(const Scaler& scaler, std::size_t column, double reading, float z) {
  if (scaler.inverse_scale()[column] != 0) return is_far(z);
  return !std::isnan(reading) && reading != scaler.centre()[column];
}

}  // namespace

RangeWatch::RangeWatch(const Scaler& scaler, Rows rows) : outside_(rows.width()), z_(rows.width()) {
  std::vector<std::size_t> idle;
  for (std::size_t j = 0; j < rows.width(); ++j) {
    if (scaler.inverse_scale()[j] == 0) idle.push_back(j);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    simd::standardise(rows[i], scaler.units(), z_.data());
    // An idle column's z is zero, so the first loop needs no branch, and runs on vectors.
    for (std::size_t j = 0; j < z_.size(); ++j) outside_[j] += is_far(z_[j]) ? 1.F : 0.F;
    for (const std::size_t j : idle) outside_[j] += is_outside(scaler, j, rows[i][j], 0);
  }
  for (float& count : outside_) count = count > familiar_share * rows.size() ? NAN : 0;
}

bool RangeWatch::observe(const Scaler& scaler, Row row) {
  simd::standardise(row, scaler.units(), z_.data());
  bool departed = false;
  for (std::size_t j = 0; j < outside_.size(); ++j) {
    float& share = outside_[j];
    share += look_weight * ((is_outside(scaler, j, row[j], z_[j]) ? 1.F : 0.F) - share);
    if (share < 1e-6F) share = 0;  // Subnormals are slow.
    departed |= share > departed_share;
  }
  if (departed) std::ranges::fill(outside_, NAN);
  return departed;
}

void RangeWatch::persist(state::Archive& archive) { archive.field("outside", std::span(outside_)); }

}  // namespace pairstream
