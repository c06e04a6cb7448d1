#include "monitor/convergence_record.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "monitor/distance.hpp"

namespace pairstream {
namespace {

/// A slope is fitted once the distances span two doublings, and to the last five at most.
constexpr std::size_t fewest_slope_points = 9;
constexpr std::size_t most_slope_points = 21;
/// Smaller distances and variances are rounding error.
constexpr double embedding_rounding = 1e-9;
/// More checks than this would need a record of over 2^62 rows.
constexpr std::size_t most_checks = 224;

double squared_length(std::span<const double> vector) {
  return std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0);
}

}  // namespace

std::uint64_t ConvergenceRecord::length_at(std::size_t check) {
  // 64 times the fourth roots of two, as integers so that every platform checks at the same rows.
  constexpr std::array<std::uint64_t, checks_per_doubling> lengths{first_length, 76, 91, 108};
  return lengths[check % checks_per_doubling] << (check / checks_per_doubling);
}

std::uint64_t ConvergenceRecord::length_of_distance(std::size_t index) {
  return length_at(index + kept_means - 1);
}

std::span<const double> ConvergenceRecord::mean_at(std::size_t check) const {
  return std::span(means_).subspan(check % kept_means * features, features);
}

void ConvergenceRecord::add(std::span<const double> mean) {
  if (means_.size() < kept_means * features) {
    means_.reserve(means_.size() + features);  // Exactly, and not twice as much.
    means_.resize(means_.size() + features);
  }
  std::ranges::copy(mean, means_.begin() + checks_ % kept_means * features);
  next_length_ = length_at(++checks_);
  if (checks_ < kept_means) return;
  double farthest = 0;
  for (std::size_t k = 0; k < kept_means; ++k) {
    farthest = std::max(farthest, euclidean_distance(mean_at(k), mean));
  }
  // Dividing by the norm detects mass that escapes to infinity, which shrinks the mean.
  distances_.push_back(farthest / std::max(std::sqrt(squared_length(mean)), embedding_rounding));
}

bool ConvergenceRecord::mature() const { return distances_.size() >= most_slope_points; }

std::optional<double> ConvergenceRecord::slope() const {
  if (distances_.size() < fewest_slope_points) return std::nullopt;
  const auto recent = distances().last(std::min(distances_.size(), most_slope_points));
  const double middle = static_cast<double>(recent.size() - 1) / 2;
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < recent.size(); ++i) {
    const double doublings = (static_cast<double>(i) - middle) / checks_per_doubling;
    covariance += doublings * std::log2(std::max(recent[i], embedding_rounding));
    variance += doublings * doublings;
  }
  return covariance / variance;
}

// By batch means: the stretches between checks are the batches, and since each row's features have
// length one, the variance of a single row is 1 - |mean|^2.
std::optional<double> ConvergenceRecord::efficiency() const {
  if (checks_ < kept_means) return std::nullopt;
  const auto whole = mean_at(checks_ - 1);
  std::array<double, features> sum_before{};
  double length_before = 0;
  double long_run_variance = 0;
  for (std::size_t check = checks_ - kept_means; check < checks_; ++check) {
    const auto length = static_cast<double>(length_at(check));
    const double batch = length - length_before;
    for (std::size_t k = 0; k < features; ++k) {
      const double sum = length * mean_at(check)[k];
      const double deviation = (sum - sum_before[k]) / batch - whole[k];
      long_run_variance += batch * deviation * deviation / (kept_means - 1);
      sum_before[k] = sum;
    }
    length_before = length;
  }
  const double row_variance = 1 - squared_length(whole);
  if (row_variance < embedding_rounding || long_run_variance <= row_variance) return 1;
  return row_variance / long_run_variance;
}

void ConvergenceRecord::persist(state::Archive& archive) {
  archive.field("checks", checks_);
  archive.field("means", means_);
  archive.require(means_.size() == kept_means * features ||
                      (checks_ < kept_means && means_.size() == checks_ * features),
                  "each recent check must have its mean");
  archive.field("distances", distances_);
  archive.require(checks_ <= most_checks, "a record must be shorter than 2^62 rows");
  archive.require(distances_.size() + kept_means - 1 == std::max(checks_, kept_means - 1),
                  "each check must have its distance");
  if (archive.loading()) next_length_ = length_at(checks_);
}

}  // namespace pairstream
