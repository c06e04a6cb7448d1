#pragma once

#include <span>
#include <vector>

#include "simd/matrix.hpp"

// General matrix products, and algebra in double precision.
// An `out` is reshaped, and must not be one of the inputs.
namespace pairstream::simd {

using Doubles = Aligned<double>;
using Dense = BasicMatrix<double>;

/// For a matrix that is about to be overwritten: its values are then unspecified.
inline void reshape(Dense& a, std::size_t rows, std::size_t columns) {
  if (a.rows() != rows || a.columns() != padded(columns)) a.reset(rows, columns);
}

/// The entries of a row or column, from `first` up to `end`, outside which all are zero.
struct Extent {
  std::size_t first;
  std::size_t end;
};
/// One for each row.
[[nodiscard]] std::vector<Extent> extents(const Dense& a);

/// out = a b. Only the first b.rows() columns of `a` are read. The extents of the rows of `a` or of
/// the columns of `b`, if given, let it skip their zeros.
void multiply(const Dense& a, const Dense& b, Dense& out, std::span<const Extent> rows = {},
              std::span<const Extent> columns = {});
/// out = a b, for a `b` of whole rows.
void multiply(const Block& a, const Block& b, Matrix& out);
[[nodiscard]] Dense product(const Dense& a, const Dense& b);
/// With `upper`, a result is unspecified below its diagonal.
enum class Part { whole, upper };
/// sum += a' b, for the first sum.rows() columns of `a`.
void add_transposed_product(const Dense& a, const Dense& b, Dense& sum, Part part = Part::whole);
/// Makes a square matrix symmetric, from its upper triangle.
void mirror_upper(Dense& a);
/// sum += coefficients' a, where `sum` is one padded row.
void add_rows(const Dense& a, std::span<const double> coefficients, std::span<double> sum);
/// out[i] = a[i] . x
void dot_rows(const Dense& a, std::span<const double> x, std::span<double> out);

// These take padded arrays of one length.
[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);
/// sum += factor part
void add(std::span<double> sum, double factor, std::span<const double> part);
/// a[j] *= b[j]
void multiply_entries(std::span<double> a, std::span<const double> b);
void widen(std::span<const float> narrow, std::span<double> wide);

/// out[i][j] = x[i] - y[j], for a padded `y`.
void outer_gap(std::span<const double> x, std::span<const double> y, Dense& out);
/// a[i][j] *= factor x[i] y[j], for a padded `y`.
void scale_outer(Dense& a, double factor, std::span<const double> x, std::span<const double> y);

// Whole matrices of one shape.
[[nodiscard]] inline double dot(const Dense& a, const Dense& b) {
  return dot(a.values(), b.values());
}
[[nodiscard]] double norm(const Dense& a);
inline void add(Dense& sum, double factor, const Dense& part) {
  add(sum.values(), factor, part.values());
}

}  // namespace pairstream::simd
