#include "simd/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pairstream::simd {
namespace {

/// Each diagonal entry is raised by this share, a little over the rounding error of its sum.
constexpr float pivot_jitter = 4e-6F;
constexpr float smallest_pivot = 1e-30F;

void scale(std::span<float> values, float factor) {
  for (float& value : values) value *= factor;
}

/// Solves U' X = B in place. `finish(j)` must divide row j by its pivot. Where B is U itself, the
/// columns left of the diagonal are skipped.
template <class Finish>
void substitute(const Matrix& u, Matrix& b, Finish finish) {
  constexpr std::size_t panel = 4;  // A single row would wait on each of its sums in turn.
  for (std::size_t first = 0; first < u.rows(); first += panel) {
    const std::size_t count = std::min(panel, u.rows() - first);
    const std::size_t from = &u == &b ? first - first % lanes : 0;
    eliminate(u, first, {0, first}, b, {first, count}, from);
    for (std::size_t j = first; j < first + count; ++j) {
      if (j > first) eliminate(u, j, {first, j - first}, b, {j, 1}, from);
      finish(j);
    }
  }
}

}  // namespace

Cholesky::Cholesky(Matrix a, float ridge) : upper_(std::move(a)), floors_(upper_.rows()) {
  factor(ridge);
}

void Cholesky::refactor(const Matrix& a, float ridge) {
  upper_ = a;
  factor(ridge);
}

void Cholesky::factor(float ridge) {
  for (std::size_t j = 0; j < upper_.rows(); ++j) {
    floors_[j] = ridge + pivot_jitter * upper_[j][j] + smallest_pivot;
  }
  substitute(upper_, upper_, [&](std::size_t j) {
    const std::span<float> row = upper_[j];
    // A negative remainder is rounding alone, and shows how little of this row can be trusted.
    const float pivot = std::sqrt(std::abs(row[j]) + floors_[j]);
    std::ranges::fill(row.first(j), 0.F);
    scale(row.subspan(j), 1 / pivot);
    row[j] = pivot;
  });
}

void Cholesky::whiten(std::span<float> x) const {
  for (std::size_t j = 0; j < upper_.rows(); ++j) {
    const float solved = x[j] / upper_[j][j];
    add(x, -solved, upper_[j]);
    x[j] = solved;
  }
}

void Cholesky::solve(std::span<float> x) const {
  whiten(x);
  for (std::size_t j = upper_.rows(); j-- > 0;) {
    const float known = std::exchange(x[j], 0.F);
    x[j] = (known - dot(upper_[j], x)) / upper_[j][j];
  }
}

Matrix Cholesky::whiten(Matrix b) const {
  substitute(upper_, b, [&](std::size_t j) { scale(b[j], 1 / upper_[j][j]); });
  return b;
}

Matrix identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  return matrix;
}

}  // namespace pairstream::simd
