#include "simd/dense.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/dense.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<double, lanes / 2>;

/// Sixteen sums need the thirty-two registers of AVX-512.
constexpr std::size_t wide_vectors = hn::MaxLanes(Wide()) == lanes / 2 ? 4 : panel_vectors;

/// A product takes its right factor in strips, each of which stays in a near cache.
constexpr std::size_t strip_columns = 2 * lanes;

/// out += a b, or as `How` says, on `rows` rows of `a`. `out` has the stride of `b`.
template <class T, Sum How = Sum::add>
HWY_INLINE void add_product(Left<T> a, std::size_t rows, const BasicBlock<T>& b, T* out) {
  std::size_t row = 0;
  for (; row + panel_rows <= rows; row += panel_rows, a.data += panel_rows * a.row_step) {
    add_panel<panel_rows, wide_vectors, T, How>(a, b, out + row * b.stride, b.stride);
  }
  for (; row < rows; ++row, a.data += a.row_step)
    add_panel<1, row_vectors, T, How>(a, b, out + row * b.stride, 0);
}

void add_wide_rows(const BasicBlock<double>& a, const double* coefficients, double* sum) {
  add_panel<1, row_vectors, double>({coefficients, 0, 1}, a, sum, 0);
}

/// Inlined in its caller's loops, this would keep some of its operands on the stack.
HWY_NOINLINE void set_product(const double* a, std::size_t a_stride, std::size_t rows,
                              const BasicBlock<double>& b, double* out) {
  add_product<double, Sum::replace>({a, a_stride, 1}, rows, b, out);
}

/// The smallest extent that covers `length` of these from `first` on, or `whole` if there are none.
HWY_INLINE Extent cover(std::span<const Extent> extents, std::size_t first, std::size_t length,
                        Extent whole) {
  if (extents.empty()) return whole;
  Extent all{whole.end, whole.first};
  for (const Extent& one : extents.subspan(first, length)) {
    all = {std::min(all.first, one.first), std::max(all.end, one.end)};
  }
  return {std::max(all.first, whole.first), std::min(all.end, whole.end)};
}

void multiply_wide(const Dense& a, const Dense& b, Dense& out, std::span<const Extent> rows,
                   std::span<const Extent> columns) {
  const std::size_t strip = columns.empty() ? strip_columns : lanes;
  for (std::size_t column = 0; column < b.columns(); column += strip) {
    const std::size_t width = std::min(strip, b.columns() - column);
    const Extent of_strip = cover(columns, column, width, {0, b.rows()});
    for (std::size_t row = 0; row < a.rows(); row += panel_rows) {
      const std::size_t height = std::min(panel_rows, a.rows() - row);
      const auto [first, end] = cover(rows, row, height, of_strip);
      if (first >= end) {
        for (std::size_t r = row; r < row + height; ++r) std::fill_n(&out[r][column], width, 0.0);
        continue;
      }
      set_product(&a[row][first], a.columns(), height,
                  {&b[first][column], end - first, width, b.columns()}, &out[row][column]);
    }
  }
}

void add_transposed(const Dense& a, const Dense& b, Dense& sum, Part part) {
  for (std::size_t column = 0; column < b.columns(); column += strip_columns) {
    const std::size_t end = std::min(b.columns(), column + strip_columns);
    add_product<double>({a.values().data(), 1, a.columns()},
                        part == Part::whole ? sum.rows() : std::min(sum.rows(), end),
                        {b.values().data() + column, b.rows(), end - column, b.columns()},
                        sum.values().data() + column);
  }
}

void add_narrow_product(const Block& a, const Block& b, float* out) {
  constexpr std::size_t band = 64;  // Rows of `b` that stay in a near cache together.
  for (std::size_t first = 0; first < b.rows; first += band) {
    add_product<float>(
        {a.data + first, a.stride, 1}, a.rows,
        {b.data + first * b.stride, std::min(band, b.rows - first), b.columns, b.stride}, out);
  }
}

void dot_wide_rows(const BasicBlock<double>& a, const double* x, double* out) {
  const Wide tag;
  const std::size_t step = hn::Lanes(tag);
  for (std::size_t row = 0; row < a.rows; ++row) {
    const double* values = a.data + row * a.stride;
    auto even = hn::Zero(tag);
    auto odd = hn::Zero(tag);
    for (std::size_t j = 0; j < a.columns; j += 2 * step) {
      even = hn::MulAdd(hn::LoadU(tag, values + j), hn::LoadU(tag, x + j), even);
      odd = hn::MulAdd(hn::LoadU(tag, values + j + step), hn::LoadU(tag, x + j + step), odd);
    }
    out[row] = hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
  }
}

void multiply_entries(std::span<double> a, const double* b) {
  const Wide tag;
  for (std::size_t j = 0; j < a.size(); j += hn::Lanes(tag)) {
    hn::StoreU(hn::Mul(hn::LoadU(tag, &a[j]), hn::LoadU(tag, b + j)), tag, &a[j]);
  }
}

void scale_outer(double* entries, double factor, std::span<const double> x,
                 std::span<const double> y) {
  const Wide tag;
  for (const double value : x) {
    for (std::size_t j = 0; j < y.size(); j += hn::Lanes(tag), entries += hn::Lanes(tag)) {
      const auto weight = hn::Mul(hn::Set(tag, factor * value), hn::LoadU(tag, &y[j]));
      hn::StoreU(hn::Mul(hn::LoadU(tag, entries), weight), tag, entries);
    }
  }
}

void widen(std::span<const float> narrow, double* wide) {
  const Wide tag;
  const hn::Rebind<float, Wide> half;
  for (std::size_t j = 0; j < narrow.size(); j += hn::Lanes(tag)) {
    hn::StoreU(hn::PromoteTo(tag, hn::LoadU(half, &narrow[j])), tag, wide + j);
  }
}

void outer_gap(std::span<const double> x, std::span<const double> y, double* out) {
  const Wide tag;
  for (const double value : x) {
    for (std::size_t j = 0; j < y.size(); j += hn::Lanes(tag), out += hn::Lanes(tag)) {
      hn::StoreU(hn::Sub(hn::Set(tag, value), hn::LoadU(tag, &y[j])), tag, out);
    }
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(add_narrow_product);
HWY_EXPORT(add_transposed);
HWY_EXPORT(add_wide_rows);
HWY_EXPORT(dot_wide_rows);
HWY_EXPORT(multiply_entries);
HWY_EXPORT(multiply_wide);
HWY_EXPORT(outer_gap);
HWY_EXPORT(scale_outer);
HWY_EXPORT(widen);

void multiply(const Block& a, const Block& b, Matrix& out) {
  out.reset(a.rows, b.columns);
  HWY_DYNAMIC_DISPATCH(add_narrow_product)(a, b, out.values().data());
}

std::vector<Extent> extents(const Dense& a) {
  std::vector<Extent> all(a.rows(), {0, a.columns()});
  for (std::size_t i = 0; i < a.rows(); ++i) {
    auto& [first, end] = all[i];
    while (first < end && a[i][first] == 0) ++first;
    while (first < end && a[i][end - 1] == 0) --end;
  }
  return all;
}

void multiply(const Dense& a, const Dense& b, Dense& out, std::span<const Extent> rows,
              std::span<const Extent> columns) {
  reshape(out, a.rows(), b.columns());
  HWY_DYNAMIC_DISPATCH(multiply_wide)(a, b, out, rows, columns);
}

Dense product(const Dense& a, const Dense& b) {
  Dense out;
  multiply(a, b, out);
  return out;
}

void add_transposed_product(const Dense& a, const Dense& b, Dense& sum, Part part) {
  HWY_DYNAMIC_DISPATCH(add_transposed)(a, b, sum, part);
}

void mirror_upper(Dense& a) {
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) a[i][j] = a[j][i];
  }
}

void add_rows(const Dense& a, std::span<const double> coefficients, std::span<double> sum) {
  HWY_DYNAMIC_DISPATCH(add_wide_rows)(a, coefficients.data(), sum.data());
}

void dot_rows(const Dense& a, std::span<const double> x, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(dot_wide_rows)(a, x.data(), out.data());
}

double dot(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  HWY_DYNAMIC_DISPATCH(dot_wide_rows)({a.data(), 1, a.size(), 0}, b.data(), &sum);
  return sum;
}

double norm(const Dense& a) { return std::sqrt(dot(a, a)); }

void add(std::span<double> sum, double factor, std::span<const double> part) {
  HWY_DYNAMIC_DISPATCH(add_wide_rows)({part.data(), 1, part.size(), 0}, &factor, sum.data());
}

void multiply_entries(std::span<double> a, std::span<const double> b) {
  HWY_DYNAMIC_DISPATCH(multiply_entries)(a, b.data());
}

void widen(std::span<const float> narrow, std::span<double> wide) {
  HWY_DYNAMIC_DISPATCH(widen)(narrow, wide.data());
}

void outer_gap(std::span<const double> x, std::span<const double> y, Dense& out) {
  reshape(out, x.size(), y.size());
  HWY_DYNAMIC_DISPATCH(outer_gap)(x, y, out.values().data());
}

void scale_outer(Dense& a, double factor, std::span<const double> x, std::span<const double> y) {
  HWY_DYNAMIC_DISPATCH(scale_outer)(a.values().data(), factor, x.first(a.rows()), y);
}

}  // namespace pairstream::simd
#endif
