#include "features/scaler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "features/quantiles.hpp"
#include "simd/sort.hpp"

namespace pairstream {
namespace {

/// Enough rows to place a quantile; sorting more would only slow a rebuild.
constexpr std::size_t most_scaling_rows = 384;
/// With fewer readings than this, gaps arise by chance.
constexpr std::size_t least_rows_for_gaps = 200;

}  // namespace

Scaler::Scaler(std::size_t dimension) : centre_(dimension, missing), inverse_scale_(dimension) {}

Scaler::Scaler(std::size_t dimension, const Scaling& scaling) : centre_(scaling.centre) {
  if (centre_.size() != dimension) {
    throw InvalidOptions(
        fmt::format("scaling has {} columns but the rows have {}", centre_.size(), dimension));
  }
  for (const double scale : scaling.scale) inverse_scale_.push_back(1 / scale);
}

Scaler::Scaler(Rows rows, Gaps gaps) : Scaler(rows.width()) {
  constexpr std::size_t together = simd::sorted_together;
  std::vector<Row> chosen(std::min(rows.size(), most_scaling_rows));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = rows[i * rows.size() / chosen.size()];
  simd::Aligned<double> table(chosen.size() * together);
  std::vector<double> readings;
  for (std::size_t first = 0; first < rows.width(); first += together) {
    const std::size_t columns = std::min(together, rows.width() - first);
    std::array<std::size_t, together> absent{};
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        double& reading = table[i * together + j] = chosen[i][first + j];
        if (!std::isnan(reading)) continue;
        reading = HUGE_VAL;  // So that it sorts last.
        ++absent[j];
      }
    }
    simd::sort_columns(table);
    for (std::size_t j = 0; j < columns; ++j) {
      readings.resize(chosen.size() - absent[j]);
      for (std::size_t i = 0; i < readings.size(); ++i) readings[i] = table[i * together + j];
      estimate(first + j, readings, gaps);
    }
  }
  // A sparse sensor may move only in rows that were skipped.
  for (std::size_t column = 0; column < rows.width() && chosen.size() < rows.size(); ++column) {
    if (inverse_scale_[column] != 0) continue;
    readings.clear();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!std::isnan(rows[i][column])) readings.push_back(rows[i][column]);
    }
    estimate(column, readings, gaps);
  }
}

void Scaler::estimate(std::size_t column, std::vector<double>& readings, Gaps gaps) {
  if (readings.empty()) return;
  Quantiles quantiles(readings);
  const double centre = centre_[column] = quantiles.at(0.5);
  if (gaps == Gaps::closed && readings.size() >= least_rows_for_gaps) {
    std::size_t at = column;
    for (const auto& [start, end, removed_share] : quantiles.close_gaps()) {
      if (at >= gaps_.size()) gaps_.resize(gaps_.size() + 3 * dimension());
      for (const double entry : {start - centre, end - centre, removed_share}) {
        gaps_[at] = entry;
        at += dimension();
      }
    }
  }
  const double spread = quantiles.spread();
  inverse_scale_[column] = std::isnormal(spread) ? 1 / spread : 0;
}

std::size_t Scaler::live_columns() const {
  return std::max<std::size_t>(1, dimension() - std::ranges::count(inverse_scale_, 0.0));
}

void Scaler::persist(state::Archive& archive) {
  archive.field("centre", std::span(centre_));
  archive.field("inverse_scale", std::span(inverse_scale_));
  archive.field("gaps", gaps_);
  archive.require(gaps_.size() % (3 * dimension()) == 0, "gaps must come in whole layers");
}

}  // namespace pairstream
