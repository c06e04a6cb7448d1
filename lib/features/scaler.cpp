#include "features/scaler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pairstream {
namespace {

/// Enough rows to place a quantile; sorting more would only slow a rebuild.
constexpr std::size_t most_scaling_rows = 384;

/// The quantiles of a column in which a value that occurs k times counts sqrt(k) times. A sensor
/// that sat stuck for most of the stream is then still scaled by its live readings.
class Quantiles {
 public:
  void assign(std::vector<double>& readings) {
    std::ranges::sort(readings);
    values_.clear();
    cumulative_.clear();
    double total = 0;
    for (auto run = readings.begin(); run != readings.end();) {
      const auto end = std::find_if(run, readings.end(), [&](double x) { return x != *run; });
      total += std::sqrt(static_cast<double>(end - run));
      values_.push_back(*run);
      cumulative_.push_back(total);
      run = end;
    }
  }

  [[nodiscard]] double at(double share) const {
    return values_[std::ranges::lower_bound(cumulative_, share * cumulative_.back()) -
                   cumulative_.begin()];
  }

  /// The standard deviation, for Gaussian readings. Zero only if all readings are equal.
  [[nodiscard]] double spread() const {
    constexpr double gaussian_quartile_range = 1.349;
    constexpr double gaussian_decile_range = 2.563;
    const double quartiles = (at(0.75) - at(0.25)) / gaussian_quartile_range;
    const double deciles = (at(0.9) - at(0.1)) / gaussian_decile_range;
    // The deciles suit skewed and two-state sensors; the quartiles limit what outliers do to them.
    if (quartiles > 0) return std::min(deciles, 4 * quartiles);
    return deciles > 0 ? deciles : (at(1) - at(0)) / gaussian_decile_range;
  }

 private:
  std::vector<double> values_;
  std::vector<double> cumulative_;
};

}  // namespace

Scaler::Scaler(std::size_t dimension) : centre_(dimension, missing), inverse_scale_(dimension) {}

Scaler::Scaler(std::size_t dimension, const Scaling& scaling) : centre_(scaling.centre) {
  if (centre_.size() != dimension) {
    throw InvalidOptions(
        fmt::format("scaling has {} columns but the rows have {}", centre_.size(), dimension));
  }
  for (const double scale : scaling.scale) inverse_scale_.push_back(1 / scale);
}

Scaler::Scaler(Rows rows) : Scaler(rows.width()) {
  std::vector<double> readings;
  Quantiles quantiles;
  const auto estimate = [&](std::size_t column, std::size_t count) {
    readings.clear();
    for (std::size_t i = 0; i < count; ++i) {
      const double reading = rows[i * rows.size() / count][column];
      if (!std::isnan(reading)) readings.push_back(reading);
    }
    if (readings.empty()) return false;
    quantiles.assign(readings);
    centre_[column] = quantiles.at(0.5);
    const double spread = quantiles.spread();
    inverse_scale_[column] = std::isnormal(spread) ? 1 / spread : 0;
    return spread > 0;
  };
  for (std::size_t column = 0; column < rows.width(); ++column) {
    // A sparse sensor may move only in rows that the first look skipped.
    if (!estimate(column, std::min(rows.size(), most_scaling_rows))) estimate(column, rows.size());
  }
}

std::size_t Scaler::live_columns() const {
  return std::max<std::size_t>(1, dimension() - std::ranges::count(inverse_scale_, 0.0));
}

void Scaler::persist(state::Archive& archive) {
  archive.field("centre", std::span(centre_));
  archive.field("inverse_scale", std::span(inverse_scale_));
}

}  // namespace pairstream
