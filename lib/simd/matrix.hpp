#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace pairstream::simd {

/// Floats in the widest vector. Rows are padded to a multiple of it, so no loop has a remainder.
inline constexpr std::size_t lanes = 16;

constexpr std::size_t padded(std::size_t count) { return (count + lanes - 1) / lanes * lanes; }

template <class T>
using Aligned = std::vector<T, boost::alignment::aligned_allocator<T, lanes * sizeof(float)>>;

/// A borrowed block of a row-major matrix. `columns` is a multiple of `lanes`.
template <class T>
struct BasicBlock {
  const T* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;
};

/// A row-major matrix that starts as zeros. Its width is rounded up to a multiple of `lanes`.
template <class T>
class BasicMatrix {
 public:
  BasicMatrix() = default;
  BasicMatrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(padded(columns)), values_(rows_ * columns_) {}

  /// Starts again as zeros of this shape. It allocates only to grow past its largest size so far.
  void reset(std::size_t rows, std::size_t columns) {
    rows_ = rows;
    columns_ = padded(columns);
    values_.assign(rows_ * columns_, 0);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  std::span<T> operator[](std::size_t row) { return {&values_[row * columns_], columns_}; }
  std::span<const T> operator[](std::size_t row) const {
    return {&values_[row * columns_], columns_};
  }

  /// `count` rows from `first` on, less the columns before `column`, a multiple of `lanes`.
  [[nodiscard]] BasicBlock<T> block(std::size_t first, std::size_t count,
                                    std::size_t column = 0) const {
    return {values_.data() + first * columns_ + column, count, columns_ - column, columns_};
  }
  operator BasicBlock<T>() const { return block(0, rows_); }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Aligned<T> values_;
};

using Floats = Aligned<float>;
using Block = BasicBlock<float>;
using Matrix = BasicMatrix<float>;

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

/// out[i] = (a[i] - shift) factors[i]. `out` has the width of `a`, and may be `a` itself.
void shift_and_scale(const Block& a, std::span<const float> shift, std::span<const float> factors,
                     Matrix& out);

/// Of the first `columns`, or else of all, the padding included. `out` is reshaped.
template <class T>
void transpose(const BasicMatrix<T>& a, BasicMatrix<T>& out,
               std::optional<std::size_t> columns = {}) {
  out.reset(columns.value_or(a.columns()), a.rows());
  // In bands, so that each cache line that is written is written whole.
  for (std::size_t first = 0; first < a.rows(); first += lanes) {
    const std::size_t end = std::min(first + lanes, a.rows());
    for (std::size_t j = 0; j < out.rows(); ++j) {
      for (std::size_t i = first; i < end; ++i) out[j][i] = a[i][j];
    }
  }
}

template <class T>
[[nodiscard]] BasicMatrix<T> transposed(const BasicMatrix<T>& a,
                                        std::optional<std::size_t> columns = {}) {
  BasicMatrix<T> out;
  transpose(a, out, columns);
  return out;
}

/// a = a u for an upper triangular u, on the first `rows` rows and the columns that `u` has.
void times_upper(Matrix& a, std::size_t rows, const Matrix& u);
/// a l' for a lower triangular l. Any columns of `a` beyond those of `l` stay as they are.
[[nodiscard]] Matrix times_lower_transposed(Matrix a, const Matrix& l);

/// The upper triangle of a' a. What lies below the diagonal is unspecified.
[[nodiscard]] Matrix gram(Block a);
/// sum += gram(a), in all rows or in the first `rows`, a multiple of `lanes`.
void add_gram(const Block& a, Matrix& sum, std::optional<std::size_t> rows = {});

}  // namespace pairstream::simd
