#include "simd/cholesky.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/cholesky.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The block of U on the diagonal of one panel of rows, with its pivots inverted.
using Corner = std::array<std::array<float, panel_rows>, panel_rows>;

/// Takes the rows of `b` from `top` to `first` out of the next panel, in the columns from `from` to
/// `to`.
HWY_INLINE void eliminate_known(const Matrix& u, std::size_t top, std::size_t first, Matrix& b,
                                std::size_t from, std::size_t to) {
  add_panel<panel_rows, panel_vectors, float, Sum::subtract>(
      {&u[top][first], 1, u.columns()}, {&b[top][from], first - top, to - from, b.columns()},
      &b[first][from], b.columns());
}

/// Finishes that panel, by taking its rows out of each other.
HWY_INLINE void eliminate_within(const Corner& corner, std::size_t first, Matrix& b,
                                 std::size_t from, std::size_t to) {
  const hn::CappedTag<float, lanes> tag;
  float* const rows = b[first].data();
  const std::size_t stride = b.columns();
  for (std::size_t j = from; j < to; j += hn::Lanes(tag)) {
    Registers<decltype(tag), panel_rows> solved;
    HWY_UNROLL(4)
    for (std::size_t r = 0; r < panel_rows; ++r) {
      auto rest = hn::LoadU(tag, rows + r * stride + j);
      HWY_UNROLL(4)
      for (std::size_t q = 0; q < r; ++q) {
        rest = hn::NegMulAdd(hn::Set(tag, corner[q][r]), solved[q], rest);
      }
      solved[r] = hn::Mul(rest, hn::Set(tag, corner[r][r]));
      hn::StoreU(solved[r], tag, rows + r * stride + j);
    }
  }
}

/// `pivots` brings what to add to each diagonal entry, and receives the inverse pivots.
void factor_in_place(Matrix& u, float* pivots) {
  for (std::size_t first = 0; first < u.rows(); first += panel_rows) {
    const std::size_t from = first - first % hn::Lanes(hn::CappedTag<float, lanes>());
    eliminate_known(u, 0, first, u, from, u.columns());
    Corner corner;
    HWY_UNROLL(4)
    for (std::size_t r = 0; r < panel_rows; ++r) {
      HWY_UNROLL(4)
      for (std::size_t c = r; c < panel_rows; ++c) {
        float rest = u[first + r][first + c];
        for (std::size_t q = 0; q < r; ++q) rest -= corner[q][r] * corner[q][c];
        // A negative remainder is rounding alone, and shows how little of the row can be trusted.
        corner[r][c] =
            c == r ? 1 / std::sqrt(std::abs(rest) + pivots[first + r]) : rest * corner[r][r];
      }
      pivots[first + r] = corner[r][r];
    }
    eliminate_within(corner, first, u, from, u.columns());
  }
}

void whiten_lower(const Matrix& u, const float* inverse_pivots, Matrix& l) {
  for (std::size_t first = 0; first < u.rows(); first += panel_rows) {
    Corner corner;
    for (std::size_t r = 0; r < panel_rows; ++r) {
      std::copy_n(&u[first + r][first], panel_rows, corner[r].begin());
      corner[r][r] = inverse_pivots[first + r];
    }
    const std::size_t to = padded(first + panel_rows);
    constexpr std::size_t strip = panel_vectors * lanes;
    // A strip of columns is zero above its part of the diagonal.
    for (std::size_t from = 0; from < first; from += strip) {
      eliminate_known(u, from, first, l, from, std::min(from + strip, to));
    }
    eliminate_within(corner, first, l, 0, to);
  }
}

void finish_pivot_row(std::span<float> row, float scale, float* residual, float least) {
  const hn::CappedTag<float, lanes> tag;
  for (std::size_t j = 0; j < row.size(); j += hn::Lanes(tag)) {
    const auto value = hn::Mul(hn::LoadU(tag, &row[j]), hn::Set(tag, scale));
    const auto left = hn::NegMulAdd(value, value, hn::LoadU(tag, residual + j));
    hn::StoreU(value, tag, &row[j]);
    hn::StoreU(hn::IfThenElseZero(hn::Gt(left, hn::Set(tag, least)), left), tag, residual + j);
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(factor_in_place);
HWY_EXPORT(finish_pivot_row);
HWY_EXPORT(whiten_lower);

Cholesky::Cholesky(Matrix a, float ridge) : upper_(std::move(a)), inverse_pivots_(upper_.rows()) {
  factor(ridge);
}

void Cholesky::refactor(const Matrix& a, float ridge) {
  upper_ = a;
  inverse_pivots_.resize(a.rows());
  factor(ridge);
}

void Cholesky::factor(float ridge) {
  constexpr float jitter = 4e-6F;  // A little over the rounding error of a diagonal entry's sum.
  constexpr float smallest_pivot = 1e-30F;
  for (std::size_t j = 0; j < upper_.rows(); ++j) {
    inverse_pivots_[j] = ridge + jitter * upper_[j][j] + smallest_pivot;
  }
  HWY_DYNAMIC_DISPATCH(factor_in_place)(upper_, inverse_pivots_.data());
}

// Both substitutions take a band of unknowns at a time: its own small triangle is solved in
// scalars, and its link to all the others is one product.
void Cholesky::whiten(std::span<float> x) const {
  std::array<float, lanes> negated;
  for (std::size_t first = 0; first < upper_.rows(); first += lanes) {
    for (std::size_t j = first; j < first + lanes; ++j) {
      float rest = x[j];
      for (std::size_t k = first; k < j; ++k) rest -= upper_[k][j] * x[k];
      x[j] = rest * inverse_pivots_[j];
      negated[j - first] = -x[j];
    }
    add_rows(upper_.block(first, lanes, first + lanes), negated, x.subspan(first + lanes));
  }
}

void Cholesky::solve(std::span<float> x) const {
  whiten(x);
  unwhiten(x);
}

void Cholesky::unwhiten(std::span<float> x) const {
  std::array<float, lanes> known;
  for (std::size_t end = upper_.rows(); end > 0; end -= lanes) {
    const std::size_t first = end - lanes;
    dot_rows(upper_.block(first, lanes, end), x.subspan(end), known);
    for (std::size_t j = end; j-- > first;) {
      float rest = x[j] - known[j - first];
      for (std::size_t k = end - 1; k > j; --k) rest -= upper_[j][k] * x[k];
      x[j] = rest * inverse_pivots_[j];
    }
  }
}

Matrix Cholesky::whiten(Matrix l) const {
  HWY_DYNAMIC_DISPATCH(whiten_lower)(upper_, inverse_pivots_.data(), l);
  return l;
}

void finish_pivot_row(std::span<float> row, float scale, std::span<float> residual, float least) {
  HWY_DYNAMIC_DISPATCH(finish_pivot_row)(row, scale, residual.data(), least);
}

Matrix identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  return matrix;
}

Matrix padded_with_identity(const Matrix& corner, std::size_t size) {
  Matrix whole = identity(size);
  for (std::size_t i = 0; i < corner.rows(); ++i) std::ranges::copy(corner[i], whole[i].begin());
  return whole;
}

}  // namespace pairstream::simd
#endif
