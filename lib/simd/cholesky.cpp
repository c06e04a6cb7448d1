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

}  // namespace

void eliminate(const Matrix& source, std::size_t count, std::size_t column, std::size_t from,
               std::span<float> target, std::span<float> scratch) {
  for (std::size_t i = 0; i < count; ++i) scratch[i] = -source[i][column];
  add_rows(source.block(0, count, from), scratch, target.subspan(from));
}

Cholesky::Cholesky(Matrix a, float ridge) : upper_(std::move(a)), scratch_(upper_.rows()) {
  factor(ridge);
}

void Cholesky::refactor(const Matrix& a, float ridge) {
  upper_ = a;
  factor(ridge);
}

void Cholesky::factor(float ridge) {
  for (std::size_t j = 0; j < upper_.rows(); ++j) {
    const std::span<float> row = upper_[j];
    const float floor = ridge + pivot_jitter * row[j] + smallest_pivot;
    eliminate(upper_, j, j, j - j % lanes, row, scratch_);
    // A negative remainder is rounding alone, and shows how little of this row can be trusted.
    const float pivot = std::sqrt(std::abs(row[j]) + floor);
    std::ranges::fill(row.first(j), 0.F);
    scale(row.subspan(j), 1 / pivot);
    row[j] = pivot;
  }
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
  Floats column(upper_.rows());
  for (std::size_t j = 0; j < upper_.rows(); ++j) {
    for (std::size_t i = 0; i < j; ++i) column[i] = -upper_[i][j];
    add_rows(b.block(0, j), column, b[j]);
    scale(b[j], 1 / upper_[j][j]);
  }
  return b;
}

Matrix identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  return matrix;
}

}  // namespace pairstream::simd
