#include "monitor/convergence_scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simd/kernel_row.hpp"

namespace pairstream {
namespace {

/// A prime, so that the sample does not fall in step with a cycle of 2, 10, 24 or 60 rows.
constexpr std::uint64_t warm_up_stride = 17;
/// Between the first and last deciles of a standard normal.
constexpr double normal_decile_range = 2.563;

/// Zero if the two are equal, and otherwise finite and positive.
double inverse_gap(double a, double b, double units = 1) {
  constexpr double largest = std::numeric_limits<double>::max();
  return a == b ? 0 : std::min(units / std::min(std::abs(a - b), largest), largest);
}

}  // namespace

FrozenScale::FrozenScale(std::size_t dimension)
    : centre_(dimension, missing), inverse_scale_(dimension) {
  sample_.reserve((warm_up_rows / warm_up_stride + 1) * dimension);
}

void FrozenScale::warm_up(Row row) {
  if (rows_++ % warm_up_stride == 0) sample_.insert(sample_.end(), row.begin(), row.end());
  if (frozen()) freeze();
}

void FrozenScale::freeze() {
  std::vector<double> column;
  for (std::size_t j = 0; j < centre_.size(); ++j) {
    column.clear();
    for (std::size_t at = j; at < sample_.size(); at += centre_.size()) {
      if (!std::isnan(sample_[at])) column.push_back(sample_[at]);
    }
    if (column.empty()) continue;
    std::ranges::sort(column);
    const std::size_t decile = column.size() / 10;
    centre_[j] = column[column.size() / 2];
    inverse_scale_[j] =
        inverse_gap(column[decile], column[column.size() - 1 - decile], normal_decile_range);
  }
  sample_ = std::vector<double>();
}

void FrozenScale::standardise(std::span<double> row) {
  // A column that has yet to move takes its units from its first step.
  for (std::size_t j = 0; j < row.size() && !all_live_; ++j) {
    if (inverse_scale_[j] != 0 || std::isnan(row[j])) continue;
    if (std::isnan(centre_[j])) centre_[j] = row[j];
    inverse_scale_[j] = inverse_gap(row[j], centre_[j]);
  }
  all_live_ = all_live_ || std::ranges::count(inverse_scale_, 0.0) == 0;
  simd::standardise(row, {centre_.data(), inverse_scale_.data()}, row.data());
}

void FrozenScale::persist(state::Archive& archive) {
  archive.field("rows", rows_);
  archive.field("sample", sample_);
  archive.field("centre", std::span(centre_));
  archive.field("inverse_scale", std::span(inverse_scale_));
  archive.require(std::ranges::none_of(sample_, [](double x) { return std::isinf(x); }),
                  "readings must be finite");
  for (std::size_t j = 0; j < centre_.size(); ++j) {
    const double inverse = inverse_scale_[j];
    const bool usable = inverse > 0 && std::isfinite(inverse) && std::isfinite(centre_[j]);
    archive.require(usable || (inverse == 0 && !std::isinf(centre_[j])), "a scale must be finite");
  }
}

}  // namespace pairstream
