#pragma once

#include <vector>

#include "models/pairs/decompose.hpp"

namespace pairstream::pairs {

/// A linear change of features, new = P old, and what it does to weights and gradients.
/// Those are one row for a difference of scores, and a square matrix for a general pair model.
class Transform {
 public:
  Transform() = default;
  explicit Transform(Dense p);
  [[nodiscard]] static Transform identity(std::size_t width);
  /// The P for which the rows of `targets` are closest to P times those of `features`.
  [[nodiscard]] static Transform regress(const Dense& targets, const Dense& features);

  /// This change, made after `first`.
  [[nodiscard]] Transform after(const Transform& first) const;
  /// Each row of `old` in the new features.
  [[nodiscard]] Dense features(const Dense& old) const;

  /// From weights on the new features to the same function's weights on the old.
  void back(const Dense& weights, Dense& out, Dense& scratch) const;
  [[nodiscard]] Dense back(const Dense& weights) const;
  /// From a gradient, or a second moment, on the old features to the one on the new.
  void forward(const Dense& gradient, Dense& out, Dense& scratch) const;
  [[nodiscard]] Dense forward(const Dense& gradient) const;

  [[nodiscard]] const Dense& matrix() const { return p_; }

 private:
  Dense p_;
  Dense transposed_;
  /// Most of a whitener is zero, and products skip that part.
  std::vector<simd::Extent> rows_;
  std::vector<simd::Extent> columns_;
};

}  // namespace pairstream::pairs
