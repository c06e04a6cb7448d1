#include "models/pairs/transform.hpp"

#include <utility>

namespace pairstream::pairs {
namespace {

/// Keeps a regression stable in directions that its rows hardly cover, without shrinking it.
constexpr double regression_ridge_per_row = 1e-7;

/// out = x right for one row, and left x right for a matrix. `right` is the transpose of
/// `left`, whose rows have these extents.
void sandwich(const Dense& left, const Dense& x, const Dense& right,
              std::span<const simd::Extent> extents, Dense& out, Dense& scratch) {
  const bool one_row = x.rows() == 1;
  simd::multiply(x, right, one_row ? out : scratch, {}, extents);
  if (!one_row) simd::multiply(left, scratch, out, extents);
}

}  // namespace

Transform::Transform(Dense p)
    : p_(std::move(p)),
      transposed_(simd::transposed(p_)),
      rows_(simd::extents(p_)),
      columns_(simd::extents(transposed_)) {}

Transform Transform::after(const Transform& first) const {
  Dense both;
  simd::multiply(p_, first.p_, both, rows_, first.columns_);
  return Transform(std::move(both));
}

Dense Transform::features(const Dense& old) const {
  Dense out;
  simd::multiply(old, transposed_, out, {}, rows_);
  return out;
}

Transform Transform::identity(std::size_t width) {
  Dense p(width, width);
  for (std::size_t i = 0; i < width; ++i) p[i][i] = 1;
  return Transform(std::move(p));
}

Transform Transform::regress(const Dense& targets, const Dense& features) {
  Dense gram(features.columns(), features.columns());
  simd::add_transposed_product(features, features, gram, simd::Part::upper);
  Dense cross(targets.columns(), features.columns());
  simd::add_transposed_product(targets, features, cross);
  solve_rows(gram, regression_ridge_per_row * static_cast<double>(features.rows()), cross);
  return Transform(std::move(cross));
}

void Transform::back(const Dense& weights, Dense& out, Dense& scratch) const {
  sandwich(transposed_, weights, p_, columns_, out, scratch);
}

Dense Transform::back(const Dense& weights) const {
  Dense out;
  Dense scratch;
  back(weights, out, scratch);
  return out;
}

void Transform::forward(const Dense& gradient, Dense& out, Dense& scratch) const {
  sandwich(p_, gradient, transposed_, rows_, out, scratch);
}

Dense Transform::forward(const Dense& gradient) const {
  Dense out;
  Dense scratch;
  forward(gradient, out, scratch);
  return out;
}

}  // namespace pairstream::pairs
