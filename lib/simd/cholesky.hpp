#pragma once

#include <span>

#include "simd/matrix.hpp"

namespace pairstream::simd {

/// A + ridge I = U' U, in single precision on the vector path.
///
/// A rebuild factors dozens of small matrices, and Eigen, which cannot choose its instruction set
/// at run time, takes several times as long over them.
class Cholesky {
 public:
  /// Reads the upper triangle of `a`, whose size is a multiple of `lanes`. A pivot that is lost in
  /// rounding error is raised, so any positive semidefinite `a` gives a finite factor.
  Cholesky(Matrix a, float ridge);
  Cholesky() = default;
  /// Starts again from another matrix. It allocates nothing if that is no larger.
  void refactor(const Matrix& a, float ridge);

  /// x = (A + ridge I)^-1 x
  void solve(std::span<float> x) const;
  /// x = U^-T x
  void whiten(std::span<float> x) const;
  /// x = U^-1 x
  void unwhiten(std::span<float> x) const;
  /// U^-T l for a lower triangular l. The result is lower triangular too.
  [[nodiscard]] Matrix whiten(Matrix l) const;

 private:
  void factor(float ridge);

  Matrix upper_;  ///< U above its diagonal; the rest is unspecified.
  Floats inverse_pivots_;
};

/// The last step for a row of a pivoted factor: row *= scale, and then residual -= row^2, for
/// padded arrays. A residual that is not above `least` becomes zero.
void finish_pivot_row(std::span<float> row, float scale, std::span<float> residual, float least);

[[nodiscard]] Matrix identity(std::size_t size);
/// The identity of this size, with `corner` as its leading block.
[[nodiscard]] Matrix padded_with_identity(const Matrix& corner, std::size_t size);

}  // namespace pairstream::simd
