#include "features/support_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "simd/cholesky.hpp"
#include "simd/dense.hpp"
#include "simd/kernel_path.hpp"
#include "simd/kernel_row.hpp"

namespace pairstream {
namespace {

constexpr std::size_t candidates_per_centre = 3;
constexpr std::size_t draws_together = 4;

/// A row that is represented this well adds nothing but rounding error to single precision.
constexpr float smallest_residual = 1e-4F;

/// Centres that only pad the last vector lie this far off, where the kernel is all but zero.
constexpr float padding_coordinate = 1e16F;

constexpr std::size_t most_sensitivity_rows = 256;

using LaneSums = std::array<float, simd::lanes>;

LaneSums lane_sums(std::span<const float> padded_weights) {
  LaneSums sums{};
  for (std::size_t first = 0; first < padded_weights.size(); first += simd::lanes) {
    for (std::size_t k = 0; k < simd::lanes; ++k) sums[k] += padded_weights[first + k];
  }
  return sums;
}

/// Draws an index in proportion to its weight: first a lane, and then an entry of that lane.
std::size_t draw_index(std::span<const float> padded_weights, const LaneSums& sums,
                       Random& random) {
  const auto draw = [&](std::span<const float> weights, std::size_t step, float total) {
    float left = static_cast<float>(random.uniform()) * total;
    std::size_t drawn = 0;
    for (std::size_t i = 0; i < weights.size() && left >= 0; i += step) {
      if (weights[i] > 0) drawn = i;
      left -= weights[i];
    }
    return drawn;
  };
  const std::size_t lane = draw(sums, 1, std::reduce(sums.begin(), sums.end()));
  return lane + draw(padded_weights.subspan(lane), simd::lanes, sums[lane]);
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

  const simd::Matrix candidates = place_some(rows, candidates_per_centre * budget);
  const std::vector<std::size_t> chosen = pivots(candidates, budget, random);
  make_room(chosen.size());
  for (std::size_t k = 0; k < centres_.rows(); ++k) {
    for (std::size_t i = 0; i < size_; ++i) centres_[k][i] = candidates[chosen[i]][k];
  }
}

void SupportSet::make_room(std::size_t size) {
  size_ = size;
  centres_ = simd::Matrix(scaler_.dimension(), std::max<std::size_t>(size, 1));
  std::ranges::fill(centres_.values(), padding_coordinate);
}

simd::Matrix SupportSet::place_some(Rows rows, std::size_t most) const {
  simd::Matrix placed(std::min(rows.size(), most), rows.width());
  for (std::size_t i = 0; i < placed.rows(); ++i) {
    place(rows[i * rows.size() / placed.rows()], placed[i].data());
  }
  return placed;
}

std::vector<std::size_t> SupportSet::pivots(const simd::Matrix& candidates, std::size_t budget,
                                            Random& random) const {
  const simd::Matrix columns = simd::transposed(candidates, scaler_.dimension());
  simd::Matrix factor(std::min(budget, candidates.rows()), candidates.rows());
  simd::Floats residual(factor.columns());
  std::fill_n(residual.begin(), candidates.rows(), 1);
  simd::Matrix overlaps(draws_together, factor.rows());
  simd::Matrix drawn(draws_together, candidates.columns());
  simd::Matrix similar(draws_together, candidates.rows());
  simd::Matrix explained;

  std::vector<std::size_t> chosen;
  const auto choose = [&](std::size_t pivot, std::size_t draw, std::size_t known) {
    const std::size_t k = chosen.size();
    const std::span<float> row = factor[k];
    std::ranges::copy(similar[draw], row.begin());
    simd::add(row, -1, explained[draw]);
    std::array<float, draws_together> recent;
    for (std::size_t j = known; j < k; ++j) recent[j - known] = -factor[j][pivot];
    simd::add_rows(factor.block(known, k - known), recent, row);
    simd::finish_pivot_row(row, 1 / std::sqrt(residual[pivot]), residual, smallest_residual);
    residual[pivot] = 0;
    chosen.push_back(pivot);
  };
  // Several are drawn at once, so that they share one pass over the factor. Each is then accepted
  // with the share of its residual that is left, which gives the same odds as drawing one by one.
  while (chosen.size() < factor.rows()) {
    const std::size_t known = chosen.size();
    const LaneSums sums = lane_sums(residual);
    if (sums == LaneSums{}) break;
    std::array<std::pair<std::size_t, float>, draws_together> draws;
    for (std::size_t d = 0; d < draws.size(); ++d) {
      const std::size_t pivot = draw_index(residual, sums, random);
      draws[d] = {pivot, residual[pivot]};
      for (std::size_t j = 0; j < known; ++j) overlaps[d][j] = factor[j][pivot];
      std::ranges::copy(candidates[pivot], drawn[d].begin());
    }
    simd::radial_rows(drawn, radial(columns), similar.values().data(), similar.columns());
    simd::multiply(overlaps, factor.block(0, known), explained);
    for (std::size_t d = 0; d < draws.size() && chosen.size() < factor.rows(); ++d) {
      const auto [pivot, before] = draws[d];
      if (random.uniform() * before < residual[pivot]) choose(pivot, d, known);
    }
  }
  return chosen;
}

void SupportSet::features(Row row, std::span<float> out) const {
  float* linear = out.data() + centres_.columns();
  if (linear_ == row.size()) {
    // The usual case: the coordinates are the linear features, so they are made in their place.
    simd::standardise_padded({&row, 1}, units(), linear, 0);
    simd::radial_row(linear, radial(centres_), out.data());
    return;
  }
  std::array<float, max_dimension> z;
  place(row, z.data());
  simd::radial_row(z.data(), radial(centres_), out.data());
  if (linear_ == 0) return;
  std::fill_n(linear, max_linear, 0.F);
  for (std::size_t k = 0; k < row.size(); ++k) linear[k % max_linear] += z[k];
}

void SupportSet::features(std::span<const Row> rows, std::span<float> out) const {
  const std::size_t stride = width();
  if (linear_ != scaler_.dimension()) {
    for (std::size_t i = 0; i < rows.size(); ++i) features(rows[i], out.subspan(i * stride));
    return;
  }
  // A row's kernel values wait on the root and the division in its coordinates. Placing all the
  // rows first lets those waits overlap.
  float* linear = out.data() + centres_.columns();
  simd::standardise_padded(rows, units(), linear, stride);
  simd::radial_rows({linear, rows.size(), linear_, stride}, radial(centres_), out.data(), stride);
}

void SupportSet::features(Rows rows, std::span<float> out) const {
  std::array<Row, 32> run;
  for (std::size_t first = 0; first < rows.size(); first += run.size()) {
    const std::size_t count = std::min(run.size(), rows.size() - first);
    for (std::size_t i = 0; i < count; ++i) run[i] = rows[first + i];
    features(std::span(run).first(count), out.subspan(first * width()));
  }
}

simd::Matrix SupportSet::features(Rows rows) const {
  simd::Matrix all(rows.size(), width());
  features(rows, all.values());
  return all;
}

std::vector<double> SupportSet::shares(std::span<const float> weights, Row row, Row base) const {
  std::array<float, max_dimension> from;
  std::array<float, max_dimension> to;
  place(base, from.data());
  place(row, to.data());
  std::vector<double> each(row.size());
  simd::radial_shares(from.data(), to.data(), radial(centres_), weights.data(), each);
  for (std::size_t k = 0; k < row.size() && linear_ > 0; ++k) {
    each[k] += weights[centres_.columns() + k % max_linear] * (to[k] - from[k]);
  }
  return each;
}

std::vector<double> SupportSet::sensitivity(simd::Block weights, Rows rows) const {
  const simd::Matrix placed = place_some(rows, most_sensitivity_rows);
  // The kernel's slope towards each centre, over the distance to it.
  simd::Matrix steepness(placed.rows(), centres_.columns());
  simd::radial_rows(placed, radial(centres_), steepness.values().data(), steepness.columns());
  if (kernel_.shape == KernelShape::gaussian) {
    for (float& value : steepness.values()) value *= 2 * rate_;
  } else {
    for (float& value : steepness.values())
      value *= rate_ * rate_ / std::max(-std::log(value), 1e-3F);
  }
  const simd::Matrix points = simd::transposed(centres_);
  std::vector<double> squares(rows.width());
  simd::Matrix weighted(size_, points.columns());
  const simd::Floats no_shift(points.columns());
  simd::Floats pulls(placed.rows());
  simd::Floats linear(points.columns());
  simd::Matrix slopes;
  for (std::size_t m = 0; m < weights.rows; ++m) {
    const std::span model(weights.data + m * weights.stride, weights.columns);
    for (std::size_t k = 0; k < rows.width() && kernel_.linear; ++k) {
      linear[k] = model[centres_.columns() + k % max_linear];
    }
    simd::shift_and_scale(points.block(0, size_), no_shift, model, weighted);
    simd::multiply(steepness, weighted, slopes);
    simd::dot_rows(steepness, model, pulls);
    for (std::size_t i = 0; i < placed.rows(); ++i) {
      for (std::size_t k = 0; k < squares.size(); ++k) {
        const double slope = slopes[i][k] + linear[k] - pulls[i] * placed[i][k];
        squares[k] += slope * slope;
      }
    }
  }
  for (std::size_t k = 0; k < squares.size() && placed.rows() > 0; ++k) {
    squares[k] *= stretch_[k] * stretch_[k] / static_cast<double>(placed.rows());
  }
  return squares;
}

simd::Matrix SupportSet::gram(std::size_t size) const {
  simd::Matrix gram = simd::identity(size);
  simd::radial_rows(simd::transposed(centres_).block(0, size_), radial(centres_),
                    gram.values().data(), size);
  return gram;
}

simd::Matrix SupportSet::radial_whitener() const {
  return simd::Cholesky(radial_gram(), 0).whiten(simd::identity(centres_.columns()));
}

simd::Matrix SupportSet::whitener() const {
  return simd::padded_with_identity(radial_whitener(), width());
}

simd::Matrix SupportSet::whitened(simd::Matrix features) const {
  return simd::times_lower_transposed(std::move(features), radial_whitener());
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
