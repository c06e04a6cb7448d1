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

/// out += a b, on `rows` rows of `a`. `out` has the stride of `b`.
template <class T>
HWY_INLINE void add_product(Left<T> a, std::size_t rows, const BasicBlock<T>& b, T* out) {
  std::size_t row = 0;
  for (; row + panel_rows <= rows; row += panel_rows, a.data += panel_rows * a.row_step) {
    add_panel<panel_rows, wide_vectors, T>(a, b, out + row * b.stride, b.stride);
  }
  for (; row < rows; ++row, a.data += a.row_step)
    add_panel<1, row_vectors, T>(a, b, out + row * b.stride, 0);
}

void add_wide_product(const double* a, std::size_t row_step, std::size_t inner_step,
                      std::size_t rows, const BasicBlock<double>& b, double* out) {
  add_product<double>({a, row_step, inner_step}, rows, b, out);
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
namespace {

/// A product takes its right factor in strips, each of which stays in a near cache.
constexpr std::size_t strip_columns = 2 * lanes;

BasicBlock<double> strip_of(const Dense& b, std::size_t column) {
  return {b.values().data() + column, b.rows(), std::min(strip_columns, b.columns() - column),
          b.columns()};
}

/// Spares half the work where a factor is upper triangular, as a transposed whitener is.
BasicBlock<double> without_last_zeros(BasicBlock<double> b) {
  const auto is_zero = [](double value) { return value == 0; };
  while (b.rows > 0 &&
         std::ranges::all_of(std::span(b.data + (b.rows - 1) * b.stride, b.columns), is_zero))
    --b.rows;
  return b;
}

}  // namespace

HWY_EXPORT(add_narrow_product);
HWY_EXPORT(add_wide_product);
HWY_EXPORT(dot_wide_rows);
HWY_EXPORT(multiply_entries);
HWY_EXPORT(outer_gap);
HWY_EXPORT(scale_outer);
HWY_EXPORT(widen);

void multiply(const Block& a, const Block& b, Matrix& out) {
  out.reset(a.rows, b.columns);
  HWY_DYNAMIC_DISPATCH(add_narrow_product)(a, b, out.values().data());
}

void multiply(const Dense& a, const Dense& b, Dense& out) {
  out.reset(a.rows(), b.columns());
  if (a.rows() == 1) {
    add_rows(b, a[0], out[0]);
    return;
  }
  for (std::size_t column = 0; column < b.columns(); column += strip_columns) {
    HWY_DYNAMIC_DISPATCH(add_wide_product)(a.values().data(), a.columns(), 1, a.rows(),
                                           without_last_zeros(strip_of(b, column)),
                                           out.values().data() + column);
  }
}

Dense product(const Dense& a, const Dense& b) {
  Dense out;
  multiply(a, b, out);
  return out;
}

void add_transposed_product(const Dense& a, const Dense& b, Dense& sum, Part part) {
  for (std::size_t column = 0; column < b.columns(); column += strip_columns) {
    const std::size_t rows =
        part == Part::whole ? sum.rows() : std::min(sum.rows(), column + strip_columns);
    HWY_DYNAMIC_DISPATCH(add_wide_product)(a.values().data(), 1, a.columns(), rows,
                                           strip_of(b, column), sum.values().data() + column);
  }
}

void mirror_upper(Dense& a) {
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) a[i][j] = a[j][i];
  }
}

void add_rows(const Dense& a, std::span<const double> coefficients, std::span<double> sum) {
  HWY_DYNAMIC_DISPATCH(add_wide_product)(coefficients.data(), 0, 1, 1, a, sum.data());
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
  HWY_DYNAMIC_DISPATCH(add_wide_product)(&factor, 0, 1, 1, {part.data(), 1, part.size(), 0},
                                         sum.data());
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
