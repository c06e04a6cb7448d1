#include "monitor/anomaly/relations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "pairstream/rows.hpp"
#include "simd/channels.hpp"

namespace pairstream::anomaly {
namespace {

/// The rows of a group's weights that follow its sensors' own.
enum ExtraRow : std::size_t { offset_row, variance_row, unexplained_row, extra_rows };

constexpr double least_fitted_rows = 24;
constexpr double most_fitted_rows = 65536;
/// An extra ridge on the correlations, which falls quickly once rows outnumber sensors.
constexpr double crowded_ridge = 0.1;
constexpr double crowded_power = 3;
/// In units of a sensor's own unexplained variance.
constexpr double noise_ridge = 0.1;
/// A residual is set to NaN if missing readings could add this share to its variance.
constexpr float telling_share = 0.25;

/// Of correlations + diag(ridge), by Gauss-Jordan sweeps, which need no pivoting on such a matrix.
simd::Dense ridge_inverse(simd::Dense swept, std::span<const double> ridge) {
  const std::size_t size = ridge.size();
  for (std::size_t k = 0; k < size; ++k) swept[k][k] += ridge[k];
  simd::Dense row(1, size);
  simd::Dense column(1, size);
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = 1 / swept[k][k];
    for (std::size_t i = 0; i < size; ++i) {
      row[0][i] = pivot * std::exchange(swept[k][i], 0);
      column[0][i] = -std::exchange(swept[i][k], 0);
    }
    row[0][k] = pivot;
    column[0][k] = 1;
    simd::add_transposed_product(column, row, swept);
  }
  return swept;
}

/// The variance of each residual. Row k of `parts` has sensor k's part in each.
std::vector<double> residual_variances(const simd::Dense& covariance, const simd::Dense& parts) {
  const simd::Dense products = simd::product(covariance, parts);
  std::vector<double> variances(parts.rows());
  for (std::size_t k = 0; k < parts.rows(); ++k) {
    for (std::size_t i = 0; i < parts.rows(); ++i) variances[i] += parts[k][i] * products[k][i];
  }
  for (double& variance : variances) variance = std::max(variance, 0.0);
  return variances;
}

/// The ridge regression of each sensor on the others, as the `parts` of its residual.
simd::Dense regress(const simd::Dense& covariance, std::span<const double> means, double ridge) {
  const std::size_t size = covariance.rows();
  std::vector<double> scales(size);
  for (std::size_t k = 0; k < size; ++k) {
    // A constant sensor's variance is only the rounding of its mean's square.
    const bool varies = covariance[k][k] > 1e-10 * means[k] * means[k] + 1e-30;
    scales[k] = varies ? 1 / std::sqrt(covariance[k][k]) : 0;
  }
  simd::Dense correlations = covariance;
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t i = 0; i < size; ++i) correlations[k][i] *= scales[k] * scales[i];
    correlations[k][k] = 1;
  }
  std::vector<double> ridges(size, ridge);
  simd::Dense parts = ridge_inverse(correlations, ridges);
  for (std::size_t k = 0; k < size; ++k) ridges[k] += noise_ridge / parts[k][k];
  parts = ridge_inverse(std::move(correlations), ridges);

  std::vector<double> units(size);
  for (std::size_t i = 0; i < size; ++i)
    units[i] = scales[i] > 0 ? 1 / (parts[i][i] * scales[i]) : 0;
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t i = 0; i < size; ++i) parts[k][i] *= scales[k] * units[i];
    parts[k][k] = 1;
  }
  return parts;
}

}  // namespace

Relations::Relations(Membership membership)
    : membership_(std::move(membership)), groups_(std::ranges::max(membership_) + 1) {
  for (std::uint32_t j = 0; j < membership_.size(); ++j)
    groups_[membership_[j]].sensors.push_back(j);
  for (Group& group : groups_)
    group.sums.resize((group.sensors.size() + 1) *
                      simd::channels::in_whole_tiles(group.sensors.size()));
}

void Relations::explain(std::span<const float> readings, std::span<const float> held, bool whole,
                        std::span<float> residuals) const {
  if (groups_.size() == 1) {
    groups_.front().explain(readings, held.data(), whole, residuals.data());
    return;
  }
  for (const Group& group : groups_) {
    alignas(64) std::array<float, most_in_group> values;
    alignas(64) std::array<float, most_in_group> found;
    for (std::size_t k = 0; k < group.sensors.size(); ++k) values[k] = held[group.sensors[k]];
    group.explain(readings, values.data(), whole, found.data());
    for (std::size_t k = 0; k < group.sensors.size(); ++k) residuals[group.sensors[k]] = found[k];
  }
}

void Relations::Group::explain(std::span<const float> readings, const float* values, bool whole,
                               float* residuals) const {
  const std::size_t size = sensors.size();
  if (weights.rows() == 0) {
    std::fill_n(residuals, size, static_cast<float>(missing));
    return;
  }
  simd::channels::explain(weights.block(0, size + 1), values, residuals);
  if (!whole) doubt_missing(readings, {residuals, size});
}

void Relations::Group::doubt_missing(std::span<const float> readings,
                                     std::span<float> residuals) const {
  const std::size_t size = sensors.size();
  std::array<float, most_in_group> doubt{};
  for (std::size_t k = 0; k < size; ++k) {
    if (!std::isnan(readings[sensors[k]])) continue;
    residuals[k] = static_cast<float>(missing);
    const float variance = weights[size + variance_row][k];
    const std::span parts = weights[k];
    for (std::size_t i = 0; variance > 0 && i < size; ++i)
      doubt[i] += parts[i] * parts[i] * variance;
  }
  for (std::size_t i = 0; i < size; ++i) {
    if (doubt[i] > telling_share * weights[size + unexplained_row][i]) {
      residuals[i] = static_cast<float>(missing);
    }
  }
}

void Relations::learn(std::span<const float> held, std::span<const float> trust, float rows) {
  for (Group& group : groups_) {
    alignas(64) std::array<float, most_in_group> values{};
    float least = 1;
    for (std::size_t k = 0; k < group.sensors.size(); ++k) {
      values[k] = held[group.sensors[k]];
      least = std::min(least, trust[group.sensors[k]]);
    }
    group.rows += least * rows;
    simd::channels::add_moments(values.data(), group.sensors.size(), least * rows,
                                group.sums.data());
  }
}

std::vector<float> Relations::fit(double least_ridge) {
  std::vector<float> gains(membership_.size(), 1);
  for (Group& group : groups_) {
    if (group.rows >= least_fitted_rows) group.fit(least_ridge, gains);
    if (group.rows <= most_fitted_rows) continue;
    for (double& sum : group.sums) sum *= most_fitted_rows / group.rows;
    group.rows = most_fitted_rows;
  }
  return gains;
}

void Relations::Group::fit(double least_ridge, std::span<float> gains) {
  const std::size_t size = sensors.size();
  const auto moment = [&](std::size_t k, std::size_t i) {
    return sums[k * simd::channels::in_whole_tiles(size) + i] / rows;
  };
  std::vector<double> means(size);
  for (std::size_t k = 0; k < size; ++k) means[k] = moment(size, k);
  simd::Dense covariance(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    for (std::size_t i = k; i < size; ++i) covariance[k][i] = moment(k, i) - means[k] * means[i];
  }
  simd::mirror_upper(covariance);
  const double crowding = std::pow(static_cast<double>(size) / rows, crowded_power);
  const simd::Dense parts = regress(covariance, means, least_ridge + crowded_ridge * crowding);
  const auto fits_a_float = [](double part) { return std::isfinite(static_cast<float>(part)); };
  if (!std::ranges::all_of(parts.values(), fits_a_float)) return;

  if (weights.rows() == 0) weights.reset(size + extra_rows, size);
  simd::Dense old_parts(size, size);
  simd::widen(weights.values().first(old_parts.values().size()), old_parts.values());
  const std::vector<double> before = residual_variances(covariance, old_parts);
  const std::vector<double> unexplained = residual_variances(covariance, parts);
  simd::Doubles offsets(parts.columns());
  simd::add_rows(parts, means, offsets);
  std::ranges::transform(parts.values(), weights.values().begin(),
                         [](double part) { return static_cast<float>(part); });
  // The padding has no residual.
  std::ranges::fill(weights[size + offset_row], static_cast<float>(missing));
  for (std::size_t i = 0; i < size; ++i) {
    if (before[i] > unexplained[i])
      gains[sensors[i]] = static_cast<float>(unexplained[i] / before[i]);
    weights[size + offset_row][i] = static_cast<float>(-offsets[i]);
    weights[size + variance_row][i] = static_cast<float>(std::max(covariance[i][i], 0.0));
    weights[size + unexplained_row][i] = static_cast<float>(unexplained[i]);
  }
}

float Relations::link(std::size_t a, std::size_t b) const {
  const Group& group = groups_[membership_[a]];
  if (membership_[a] != membership_[b] || group.weights.rows() == 0) return a == b;
  const std::size_t i = std::ranges::lower_bound(group.sensors, a) - group.sensors.begin();
  const std::size_t k = std::ranges::lower_bound(group.sensors, b) - group.sensors.begin();
  return std::sqrt(std::abs(group.weights[i][k] * group.weights[k][i]));
}

float Relations::share(std::size_t sensor) const {
  const Group& group = groups_[membership_[sensor]];
  if (group.weights.rows() == 0) return 1;
  const std::size_t i = std::ranges::lower_bound(group.sensors, sensor) - group.sensors.begin();
  const float variance = group.weights[group.sensors.size() + variance_row][i];
  return variance > 0 ? group.weights[group.sensors.size() + unexplained_row][i] / variance : 1;
}

void Relations::locate(Footprint& footprint, bool learning) const {
  footprint.add(groups_);
  footprint.add(groups_.front().weights.values());
  if (!learning) return;
  footprint.add(groups_.front().sensors);
  footprint.add(groups_.front().sums);
}

void Relations::persist(state::Archive& archive) {
  Membership membership = membership_;
  archive.field("membership", std::span(membership));
  if (archive.loading()) {
    archive.require(std::ranges::max(membership) < membership.size(), "a group must have a sensor");
    *this = Relations(std::move(membership));
  }
  for (Group& group : groups_) {
    const std::size_t size = group.sensors.size();
    archive.require(size > 0 && size <= most_in_group, "a group must have 1 to 64 sensors");
    archive.group(std::to_string(&group - groups_.data()), [&] {
      bool fitted = group.weights.rows() > 0;
      archive.field("fitted", fitted);
      if (archive.loading() && fitted) group.weights.reset(size + extra_rows, size);
      archive.field("rows", group.rows);
      archive.field("sums", std::span(group.sums));
      archive.field("weights", group.weights.values());
    });
  }
}

}  // namespace pairstream::anomaly
