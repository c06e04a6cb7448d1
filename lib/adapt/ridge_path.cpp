#include "adapt/ridge_path.hpp"

#include <algorithm>
#include <cmath>

#include "simd/cholesky.hpp"

namespace pairstream {
namespace {

constexpr std::size_t lanczos_steps = 10;
/// From this width on, those steps cost less than the factors that they replace.
constexpr std::size_t lanczos_width_per_target = 160;

/// With A + r I = U' U and B = U^-T U^-1, any A + (r + shift) I is U' (I + shift B) U. So one
/// Krylov space of B serves every shift.
class ShiftedSystems {
 public:
  ShiftedSystems(const simd::Cholesky& factor, std::span<const float> target)
      : factor_(factor),
        basis_(lanczos_steps, target.size()),
        projected_(simd::lanes, simd::lanes) {
    simd::Floats next(target.begin(), target.end());
    factor.whiten(next);
    length_ = std::sqrt(simd::dot(next, next));
    float length = length_;
    for (std::size_t k = 0; k < lanczos_steps && std::isnormal(length); ++k) {
      simd::add(basis_[k], 1 / length, next);
      std::ranges::copy(basis_[k], next.begin());
      factor.unwhiten(next);
      factor.whiten(next);
      // One at a time, which keeps the basis orthogonal despite rounding.
      for (std::size_t j = k + 1; j-- > 0;) {
        projected_[j][k] = simd::dot(basis_[j], next);
        simd::add(next, -projected_[j][k], basis_[j]);
      }
      length = std::sqrt(simd::dot(next, next));
      if (length < 1e-4F * projected_[k][k]) break;  // Only rounding error is left.
    }
  }

  void solve(double shift, std::span<float> solution) const {
    simd::Matrix small = simd::identity(simd::lanes);
    simd::add(small.values(), static_cast<float>(shift), projected_.values());
    simd::Floats coordinates(simd::lanes);
    coordinates.front() = length_;
    simd::Cholesky(std::move(small), 0).solve(coordinates);
    std::ranges::fill(solution, 0.F);
    simd::add_rows(basis_, coordinates, solution);
    factor_.unwhiten(solution);
  }

 private:
  const simd::Cholesky& factor_;
  simd::Matrix basis_;      ///< Orthonormal rows, of which the first is U^-T b over its length.
  simd::Matrix projected_;  ///< The upper triangle of B in that basis.
  float length_;
};

}  // namespace

std::vector<simd::Matrix> ridge_path(const simd::Matrix& gram, const simd::Matrix& targets,
                                     std::span<const double> ridges) {
  std::vector solutions(ridges.size(), targets);
  simd::Cholesky factor;
  if (gram.rows() < lanczos_width_per_target * targets.rows()) {
    for (std::size_t r = 0; r < ridges.size(); ++r) {
      factor.refactor(gram, static_cast<float>(ridges[r]));
      for (std::size_t t = 0; t < targets.rows(); ++t) factor.solve(solutions[r][t]);
    }
    return solutions;
  }
  const double middle = std::sqrt(std::ranges::min(ridges) * std::ranges::max(ridges));
  factor.refactor(gram, static_cast<float>(middle));
  for (std::size_t t = 0; t < targets.rows(); ++t) {
    const ShiftedSystems systems(factor, targets[t]);
    for (std::size_t r = 0; r < ridges.size(); ++r)
      systems.solve(ridges[r] - middle, solutions[r][t]);
  }
  return solutions;
}

}  // namespace pairstream
