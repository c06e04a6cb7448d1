#include "monitor/anomaly/relations.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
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

Eigen::MatrixXd ridge_inverse(Eigen::MatrixXd correlations, const Eigen::VectorXd& ridge) {
  correlations.diagonal() += ridge;
  return correlations.llt().solve(Eigen::MatrixXd::Identity(ridge.size(), ridge.size()));
}

}  // namespace

Relations::Relations(Membership membership)
    : membership_(std::move(membership)), groups_(std::ranges::max(membership_) + 1) {
  for (std::uint32_t j = 0; j < membership_.size(); ++j)
    groups_[membership_[j]].sensors.push_back(j);
  for (Group& group : groups_) group.sums.reset(group.sensors.size() + 1, group.sensors.size());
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
    simd::channels::add_moments(values, least * rows, group.sums);
  }
}

std::vector<float> Relations::fit(double least_ridge) {
  std::vector<float> gains(membership_.size(), 1);
  for (Group& group : groups_) {
    if (group.rows >= least_fitted_rows) group.fit(least_ridge, gains);
    if (group.rows <= most_fitted_rows) continue;
    for (double& sum : group.sums.values()) sum *= most_fitted_rows / group.rows;
    group.rows = most_fitted_rows;
  }
  return gains;
}

void Relations::Group::fit(double least_ridge, std::span<float> gains) {
  using Eigen::MatrixXd;
  using Eigen::VectorXd;
  const std::size_t size = sensors.size();
  const auto n = static_cast<Eigen::Index>(size);
  const Eigen::Map<const MatrixXd> totals(sums.values().data(), sums.columns(), n + 1);
  const VectorXd means = totals.col(n).head(n) / rows;
  const MatrixXd covariance = totals.topLeftCorner(n, n) / rows - means * means.transpose();
  // For a constant sensor, the computed variance is only rounding error.
  const VectorXd scales = (covariance.diagonal().array() > 1e-10 * means.array().square() + 1e-30)
                              .select(covariance.diagonal().array().rsqrt(), 0);
  MatrixXd correlations = scales.asDiagonal() * covariance * scales.asDiagonal();
  correlations.diagonal().setOnes();
  VectorXd ridge = VectorXd::Constant(
      n, least_ridge + crowded_ridge * std::pow(static_cast<double>(size) / rows, crowded_power));
  ridge += noise_ridge * ridge_inverse(correlations, ridge).diagonal().cwiseInverse();
  const MatrixXd inverse = ridge_inverse(correlations, ridge);

  MatrixXd parts(n, n);  // Row i makes residual i.
  for (Eigen::Index i = 0; i < n; ++i) {
    const double unit = scales[i] > 0 ? 1 / (inverse(i, i) * scales[i]) : 0;
    parts.row(i) = unit * inverse.row(i).cwiseProduct(scales.transpose());
    parts(i, i) = 1;
  }
  if (!parts.cast<float>().allFinite()) return;
  const auto variances = [&](const MatrixXd& of) -> VectorXd {
    return (of * covariance).cwiseProduct(of).rowwise().sum().cwiseMax(0);
  };
  const VectorXd unexplained = variances(parts);
  if (weights.rows() == 0) weights.reset(size + extra_rows, size);
  Eigen::Map<Eigen::MatrixXf> stored(weights.values().data(), weights.columns(), n + extra_rows);
  const VectorXd before = variances(stored.topLeftCorner(n, n).cast<double>());
  for (Eigen::Index i = 0; i < n; ++i) {
    if (before[i] > unexplained[i])
      gains[sensors[i]] = static_cast<float>(unexplained[i] / before[i]);
  }
  stored.topLeftCorner(n, n) = parts.cast<float>();
  stored.col(n + offset_row)
      .setConstant(static_cast<float>(missing));  // The padding has no residual.
  stored.col(n + offset_row).head(n) = (-parts * means).cast<float>();
  stored.col(n + variance_row).head(n) = covariance.diagonal().cwiseMax(0).cast<float>();
  stored.col(n + unexplained_row).head(n) = unexplained.cast<float>();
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

void Relations::locate(Footprint& footprint) const {
  footprint.add(groups_);
  footprint.add(groups_.front().weights.values());
  footprint.add(groups_.front().sums.values());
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
      archive.field("sums", group.sums.values());
      archive.field("weights", group.weights.values());
    });
  }
}

}  // namespace pairstream::anomaly
