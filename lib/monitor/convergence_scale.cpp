#include "monitor/convergence_scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "monitor/standard_units.hpp"

namespace pairstream {
namespace {

/// A prime, so that the sample does not fall in step with a cycle of 2, 10, 24 or 60 rows.
constexpr std::uint64_t warm_up_stride = 17;
/// Between the first and last deciles of a standard normal.
constexpr double normal_decile_range = 2.563;

double finite_gap(double a, double b) {
  return std::min(std::abs(a - b), std::numeric_limits<double>::max());
}

}  // namespace

FrozenScale::FrozenScale(std::size_t dimension)
    : centre_(dimension, missing), scale_(dimension), standard_(dimension) {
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
    scale_[j] =
        finite_gap(column[decile], column[column.size() - 1 - decile]) / normal_decile_range;
  }
  sample_ = std::vector<double>();
}

Row FrozenScale::standardise(Row row) {
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (scale_[j] == 0 && !std::isnan(row[j])) [[unlikely]] {
      if (std::isnan(centre_[j])) centre_[j] = row[j];
      scale_[j] = finite_gap(row[j], centre_[j]);
    }
    standard_[j] = scale_[j] == 0 ? 0 : standard_units(row[j], centre_[j], scale_[j]);
  }
  return standard_;
}

void FrozenScale::persist(state::Archive& archive) {
  archive.field("rows", rows_);
  archive.field("sample", sample_);
  archive.field("centre", std::span(centre_));
  archive.field("scale", std::span(scale_));
  archive.require(std::ranges::none_of(sample_, [](double x) { return std::isinf(x); }),
                  "readings must be finite");
  for (std::size_t j = 0; j < centre_.size(); ++j) {
    const bool usable = scale_[j] > 0 && std::isfinite(scale_[j]) && std::isfinite(centre_[j]);
    archive.require(usable || (scale_[j] == 0 && !std::isinf(centre_[j])),
                    "a scale must be finite");
  }
}

}  // namespace pairstream
