#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace pairstream::simd {

/// Floats in the widest vector. Rows are padded to a multiple of it, so no loop has a remainder.
inline constexpr std::size_t lanes = 16;

constexpr std::size_t padded(std::size_t count) { return (count + lanes - 1) / lanes * lanes; }

using Floats =
    std::vector<float, boost::alignment::aligned_allocator<float, lanes * sizeof(float)>>;

/// A borrowed block of a row-major matrix. `columns` is a multiple of `lanes`.
struct Block {
  const float* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;
};

/// A row-major matrix that starts as zeros. Its width is rounded up to a multiple of `lanes`.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(padded(columns)), values_(rows_ * columns_) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::span<float> values() { return values_; }
  [[nodiscard]] std::span<const float> values() const { return values_; }
  std::span<float> operator[](std::size_t row) { return {&values_[row * columns_], columns_}; }
  std::span<const float> operator[](std::size_t row) const {
    return {&values_[row * columns_], columns_};
  }

  /// `count` rows from `first` on, less the columns before `column`, a multiple of `lanes`.
  [[nodiscard]] Block block(std::size_t first, std::size_t count, std::size_t column = 0) const {
    return {values_.data() + first * columns_ + column, count, columns_ - column, columns_};
  }
  operator Block() const { return block(0, rows_); }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Floats values_;
};

/// For two padded arrays of one length.
[[nodiscard]] float dot(std::span<const float> a, std::span<const float> b);

/// out[i] = a[i] . x
void dot_rows(const Block& a, std::span<const float> x, std::span<float> out);

/// |a x - b|^2, where the rows of `a` are a multiple of `lanes`.
[[nodiscard]] float squared_residual(const Block& a, std::span<const float> x,
                                     std::span<const float> b);

/// out += sum_i coefficients[i] a[i]
void add_rows(const Block& a, std::span<const float> coefficients, std::span<float> out);

/// sum += factor part, for padded arrays.
inline void add(std::span<float> sum, float factor, std::span<const float> part) {
  add_rows({part.data(), 1, part.size(), 0}, std::span(&factor, 1), sum);
}

/// row = (row - shift) factor, for each row of `a` and its own factor.
void shift_and_scale(Matrix& a, std::span<const float> shift, std::span<const float> factors);

/// a l' for a lower triangular l.
[[nodiscard]] Matrix times_lower_transposed(Block a, const Matrix& l);

/// The upper triangle of a' a. What lies below the diagonal is unspecified.
[[nodiscard]] Matrix gram(Block a);

}  // namespace pairstream::simd
