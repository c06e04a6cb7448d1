#include "simd/matrix.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, lanes>;
constexpr std::size_t width = hn::MaxLanes(Tag());

void add_rows(const Block& a, const float* coefficients, float* out) {
  add_panel<1, row_vectors>({coefficients, 0, 1}, a, out, 0);
}

/// The product of `a` and an upper triangular `u`, whose zeros are skipped a strip of columns at a
/// time. A strip needs no column to its right, so by going leftwards `out` may be `a` itself.
void times_upper(Block a, Block u, float* out) {
  constexpr std::size_t strip = panel_vectors * width;
  constexpr std::size_t chunk = 12 * panel_rows;  // Rows that stay in the first-level cache.
  for (std::size_t first = 0; first < a.rows; first += chunk) {
    const std::size_t last = std::min(first + chunk, a.rows);
    for (std::size_t end = u.columns; end > 0; end -= std::min(end, strip)) {
      const std::size_t column = end - std::min(end, strip);
      const Block part{u.data + column, end, end - column, u.stride};
      std::size_t at = first * a.stride;
      for (; at + panel_rows * a.stride <= last * a.stride; at += panel_rows * a.stride) {
        add_panel<panel_rows, panel_vectors, float, Sum::replace>({a.data + at, a.stride, 1}, part,
                                                                  out + at + column, a.stride);
      }
      for (; at < last * a.stride; at += a.stride) {
        add_panel<1, panel_vectors, float, Sum::replace>({a.data + at, 0, 1}, part,
                                                         out + at + column, 0);
      }
    }
  }
}

void gram(Block a, std::size_t out_rows, float* out) {
  constexpr std::size_t chunk = 48;  // Rows that stay in the first-level cache together.
  for (std::size_t first = 0; first < a.rows; first += chunk) {
    const float* rows = a.data + first * a.stride;
    const std::size_t count = std::min(chunk, a.rows - first);
    for (std::size_t row = 0; row < out_rows; row += panel_rows) {
      const std::size_t column = row - row % width;
      add_panel<panel_rows, panel_vectors>({rows + row, 1, a.stride},
                                           {rows + column, count, a.columns - column, a.stride},
                                           out + row * a.columns + column, a.columns);
    }
  }
}

float dot(const float* a, const float* b, std::size_t count) {
  const Tag tag;
  auto even = hn::Zero(tag);
  auto odd = hn::Zero(tag);
  std::size_t j = 0;
  for (; j + 2 * width <= count; j += 2 * width) {
    even = hn::MulAdd(hn::LoadU(tag, a + j), hn::LoadU(tag, b + j), even);
    odd = hn::MulAdd(hn::LoadU(tag, a + j + width), hn::LoadU(tag, b + j + width), odd);
  }
  if (j < count) even = hn::MulAdd(hn::LoadU(tag, a + j), hn::LoadU(tag, b + j), even);
  return hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
}

/// Adds neighbouring lanes of Count vectors until each has shrunk to its share of one.
template <std::size_t Count, class Vector>
HWY_INLINE Vector fold(const Vector* sums) {
  if constexpr (Count == 1) {
    return *sums;
  } else {
    const Vector low = fold<Count / 2>(sums);
    const Vector high = fold<Count / 2>(sums + Count / 2);
    return hn::Add(ConcatEven(Tag(), high, low), ConcatOdd(Tag(), high, low));
  }
}

/// The products of x with as many rows as a vector has lanes.
HWY_INLINE hn::Vec<Tag> dot_band(const float* rows, const Block& a, const float* x) {
  const Tag tag;
  Registers<Tag, width> sums;
  HWY_UNROLL(16)
  for (auto& sum : sums) sum = hn::Zero(tag);
  for (std::size_t j = 0; j < a.columns; j += width) {
    const auto values = hn::LoadU(tag, x + j);
    HWY_UNROLL(16)
    for (std::size_t r = 0; r < width; ++r) {
      sums[r] = hn::MulAdd(hn::LoadU(tag, rows + r * a.stride + j), values, sums[r]);
    }
  }
  return fold<width>(sums);
}

void dot_rows(const Block& a, const float* x, float* out) {
  std::size_t row = 0;
  for (; row + width <= a.rows; row += width) {
    hn::StoreU(dot_band(a.data + row * a.stride, a, x), Tag(), out + row);
  }
  for (; row < a.rows; ++row) out[row] = dot(a.data + row * a.stride, x, a.columns);
}

float squared_residual(const Block& a, const float* x, const float* b) {
  const Tag tag;
  auto sum = hn::Zero(tag);
  for (std::size_t row = 0; row < a.rows; row += width) {
    const auto gap = hn::Sub(dot_band(a.data + row * a.stride, a, x), hn::LoadU(tag, b + row));
    sum = hn::MulAdd(gap, gap, sum);
  }
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

void shift_and_scale(const Block a, const float* shift, const float* factors, float* out) {
  const Tag tag;
  for (std::size_t i = 0; i < a.rows; ++i) {
    const auto factor = hn::Set(tag, factors[i]);
    for (std::size_t j = 0; j < a.columns; j += width, out += width) {
      const auto shifted =
          hn::Sub(hn::LoadU(tag, a.data + i * a.stride + j), hn::LoadU(tag, shift + j));
      hn::StoreU(hn::Mul(shifted, factor), tag, out);
    }
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_rows);
HWY_EXPORT(dot);
HWY_EXPORT(dot_rows);

HWY_EXPORT(gram);
HWY_EXPORT(times_upper);
HWY_EXPORT(shift_and_scale);
HWY_EXPORT(squared_residual);

float dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a.data(), b.data(), a.size());
}

float squared_residual(const Block& a, std::span<const float> x, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(squared_residual)(a, x.data(), b.data());
}

void dot_rows(const Block& a, std::span<const float> x, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(dot_rows)(a, x.data(), out.data());
}

void add_rows(const Block& a, std::span<const float> coefficients, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(add_rows)(a, coefficients.data(), out.data());
}

void shift_and_scale(const Block& a, std::span<const float> shift, std::span<const float> factors,
                     Matrix& out) {
  HWY_DYNAMIC_DISPATCH(shift_and_scale)(a, shift.data(), factors.data(), out.values().data());
}

void times_upper(Matrix& a, std::size_t rows, const Matrix& u) {
  HWY_DYNAMIC_DISPATCH(times_upper)(a.block(0, rows), u, a.values().data());
}

Matrix times_lower_transposed(Matrix a, const Matrix& l) {
  times_upper(a, a.rows(), transposed(l));
  return a;
}

Matrix gram(Block a) {
  Matrix product(a.columns, a.columns);
  add_gram(a, product);
  return product;
}

void add_gram(const Block& a, Matrix& sum, std::optional<std::size_t> rows) {
  HWY_DYNAMIC_DISPATCH(gram)(a, rows.value_or(a.columns), sum.values().data());
}

}  // namespace pairstream::simd
#endif
