#include "features/support_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "simd/cholesky.hpp"
#include "simd/kernel_row.hpp"

namespace pairstream {
namespace {

constexpr std::size_t candidates_per_centre = 4;

/// A row that is represented this well adds nothing but rounding error to single precision.
constexpr float smallest_residual = 1e-4F;

/// Centres that only pad the last vector lie this far off, where the kernel is all but zero.
constexpr float padding_coordinate = 1e16F;

constexpr std::size_t most_sensitivity_rows = 256;
constexpr std::size_t rows_per_run = 32;

/// Draws an index in proportion to its entry, or gives weights.size() if all are zero.
std::size_t draw_index(std::span<const float> weights, Random& random) {
  float left = static_cast<float>(random.uniform()) * std::reduce(weights.begin(), weights.end());
  std::size_t drawn = weights.size();
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) drawn = i;
    left -= weights[i];
  }
  return drawn;
}

void copy_column(const simd::Matrix& matrix, std::size_t column, std::span<float> out) {
  for (std::size_t k = 0; k < matrix.rows(); ++k) out[k] = matrix[k][column];
}

void set_column(simd::Matrix& matrix, std::size_t column, std::span<const float> values) {
  for (std::size_t k = 0; k < matrix.rows(); ++k) matrix[k][column] = values[k];
}

}  // namespace

SupportSet::SupportSet(std::size_t dimension, Kernel kernel)
    : scaler_(dimension),
      kernel_(kernel),
      stretch_(dimension, 1),
      linear_(kernel.linear ? std::min(dimension, max_linear) : 0) {
  make_room(0);
}

SupportSet::SupportSet(Scaler scaler, Kernel kernel, double gamma, std::span<const float> stretch,
                       Rows rows, std::size_t budget, Random& random)
    : SupportSet(scaler.dimension(), kernel) {
  scaler_ = std::move(scaler);
  gamma_ = gamma;
  std::ranges::copy(stretch, stretch_.begin());
  const double root_d = kernel.linear ? std::sqrt(static_cast<double>(scaler_.live_columns())) : 1;
  for (float& factor : stretch_) factor /= static_cast<float>(root_d);
  rate_ = static_cast<float>(gamma * root_d * (kernel.shape == KernelShape::gaussian ? root_d : 1));

  const std::size_t count = std::min(rows.size(), candidates_per_centre * budget);
  simd::Matrix candidates(rows.width(), count);
  simd::Floats z(rows.width());
  for (std::size_t i = 0; i < count; ++i) {
    place(rows[i * rows.size() / count], z.data());
    set_column(candidates, i, z);
  }
  const std::vector<std::size_t> chosen = pivots(candidates, count, budget, random);
  make_room(chosen.size());
  for (std::size_t i = 0; i < size_; ++i) {
    copy_column(candidates, chosen[i], z);
    set_column(centres_, i, z);
  }
}

void SupportSet::make_room(std::size_t size) {
  size_ = size;
  centres_ = simd::Matrix(scaler_.dimension(), std::max<std::size_t>(size, 1));
  std::ranges::fill(centres_.values(), padding_coordinate);
}

std::vector<std::size_t> SupportSet::pivots(const simd::Matrix& candidates, std::size_t count,
                                            std::size_t budget, Random& random) const {
  simd::Matrix factor(std::min(budget, count), count);
  simd::Floats residual(count, 1);
  simd::Floats z(candidates.rows());

  std::vector<std::size_t> chosen;
  while (chosen.size() < factor.rows()) {
    const std::size_t pivot = draw_index(residual, random);
    if (pivot == count) break;
    const std::span<float> row = factor[chosen.size()];
    copy_column(candidates, pivot, z);
    radial(z.data(), candidates, row.data());
    simd::eliminate(factor, pivot, {0, chosen.size()}, factor, {chosen.size(), 1});
    const float normaliser = 1 / std::sqrt(residual[pivot]);

    for (std::size_t i = 0; i < count; ++i) {
      row[i] *= normaliser;
      const float left = residual[i] - row[i] * row[i];
      residual[i] = left > smallest_residual ? left : 0;
    }
    residual[pivot] = 0;
    chosen.push_back(pivot);
  }
  return chosen;
}

void SupportSet::radial(const float* z, const simd::Matrix& centres, float* out) const {
  simd::radial_row(z, centres, rate_, kernel_.shape == KernelShape::laplacian, out);
}

void SupportSet::features(Row row, std::span<float> out) const {
  float* linear = out.data() + centres_.columns();
  if (linear_ == row.size()) {
    // The usual case: the coordinates are the linear features, so they are made in place.
    std::fill_n(&out[width() - simd::lanes], simd::lanes, 0.F);
    place(row, linear);
    radial(linear, centres_, out.data());
    return;
  }
  std::array<float, max_dimension> z;
  place(row, z.data());
  radial(z.data(), centres_, out.data());
  if (linear_ == 0) return;
  std::fill_n(linear, max_linear, 0.F);
  for (std::size_t k = 0; k < row.size(); ++k) linear[k % max_linear] += z[k];
}

void SupportSet::features(Rows rows, std::span<float> out) const {
  const std::size_t stride = width();
  if (linear_ != rows.width()) {
    for (std::size_t i = 0; i < rows.size(); ++i) features(rows[i], out.subspan(i * stride));
    return;
  }
  // A row's kernel values wait on the root and the division in its coordinates. Placing a run of
  // rows first lets those waits overlap.
  const simd::Units units = scaler_.units(stretch_.data(), kernel_.linear);
  const std::size_t count = rows.size();
  for (std::size_t first = 0; first < count; first += rows_per_run) {
    const std::size_t end = std::min(first + rows_per_run, count);
    for (std::size_t i = first; i < end; ++i) {
      std::fill_n(&out[(i + 1) * stride - simd::lanes], simd::lanes, 0.F);
      simd::standardise(rows[i], units, &out[i * stride + centres_.columns()]);
    }
    for (std::size_t i = first; i < end; ++i) {
      radial(&out[i * stride + centres_.columns()], centres_, &out[i * stride]);
    }
  }
}

simd::Matrix SupportSet::features(Rows rows) const {
  simd::Matrix all(rows.size(), width());
  features(rows, all.values());
  return all;
}

std::vector<double> SupportSet::sensitivity(std::span<const float> weights, Rows rows) const {
  const std::size_t count = std::min<std::size_t>(rows.size(), most_sensitivity_rows);
  std::vector<double> squares(rows.width());
  simd::Floats z(rows.width());
  simd::Floats pulls(centres_.columns());
  simd::Floats towards(rows.width());
  for (std::size_t i = 0; i < count; ++i) {
    place(rows[i * rows.size() / count], z.data());
    radial(z.data(), centres_, pulls.data());
    float total = 0;
    for (std::size_t c = 0; c < pulls.size(); ++c) {
      // The kernel's slope towards a centre, over the distance to it.
      const float steepness = kernel_.shape == KernelShape::gaussian
                                  ? 2 * rate_
                                  : rate_ * rate_ / std::max(-std::log(pulls[c]), 1e-3F);
      pulls[c] = c < size_ ? pulls[c] * weights[c] * steepness : 0;
      total += pulls[c];
    }
    simd::dot_rows(centres_, pulls, towards);
    for (std::size_t k = 0; k < z.size(); ++k) {
      const float linear = kernel_.linear ? weights[centres_.columns() + k % max_linear] : 0;
      const double slope = stretch_[k] * (towards[k] - total * z[k] + linear);
      squares[k] += slope * slope / static_cast<double>(count);
    }
  }
  return squares;
}

simd::Matrix SupportSet::gram() const {
  simd::Matrix gram = simd::identity(width());
  simd::Floats z(centres_.rows());
  for (std::size_t i = 0; i < size_; ++i) {
    copy_column(centres_, i, z);
    radial(z.data(), centres_, gram[i].data());
  }
  return gram;
}

simd::Matrix SupportSet::whitener() const {
  return simd::Cholesky(gram(), 0).whiten(simd::identity(width()));
}

void SupportSet::persist(state::Archive& archive) {
  archive.field("scaler", scaler_);
  archive.field("gamma", gamma_);
  archive.field("stretch", std::span(stretch_));
  archive.field("rate", rate_);
  archive.field("size", size_);
  archive.require(size_ <= max_budget, "a support set must be within the largest budget");
  if (archive.loading()) make_room(size_);
  archive.field("centres", centres_.values());
}

}  // namespace pairstream
