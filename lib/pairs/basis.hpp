#pragma once

#include <memory>

#include "features/support_set.hpp"
#include "pairs/transform.hpp"

namespace pairstream::pairs {

/// Features of single rows. They come raw, since one transform of the weights costs far less than
/// one of every row. After `whitener` they are orthonormal in the kernel's space.
class Basis {
 public:
  virtual ~Basis() = default;

  /// Writes one row of `out` for each of `rows`.
  virtual void features(Rows rows, Dense& out) const = 0;
  [[nodiscard]] Dense features(Rows rows) const;
  [[nodiscard]] virtual const Transform& whitener() const = 0;
  /// The number of rows that it is expanded on.
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] std::size_t width() const { return whitener().matrix().rows(); }
  /// A basis that starts with these features and spans `rows` too, or null if this one is fixed.
  [[nodiscard]] virtual std::shared_ptr<const Basis> extended(Rows /*rows*/) const { return {}; }
};

/// The features of a support set: the radial ones, and the linear ones or a few blends of those.
class SupportBasis final : public Basis {
 public:
  /// The rows of `blends` are orthonormal, and a multiple of simd::lanes in number. With none, the
  /// linear features are kept as they are.
  explicit SupportBasis(SupportSet support, simd::Matrix blends = {});

  using Basis::features;
  void features(Rows rows, Dense& out) const override;
  [[nodiscard]] const Transform& whitener() const override { return whitener_; }
  [[nodiscard]] std::size_t size() const override { return support_.size(); }
  [[nodiscard]] const SupportSet& support() const { return support_; }

  /// Writes width() values. No allocation.
  void features(Row row, std::span<double> out) const;
  /// The same score's weights on all of the support set's features.
  [[nodiscard]] simd::Floats on_support(std::span<const double> weights) const;
  /// The matrix K of the norm, on the raw features.
  [[nodiscard]] Dense gram() const { return corner_of(support_.gram()); }

  void persist(state::Archive& archive);

 private:
  [[nodiscard]] std::size_t radial_width() const;
  /// The linear features are orthonormal, so blending them only crops a matrix of products.
  [[nodiscard]] Dense corner_of(const simd::Matrix& square) const;
  /// From one row's features on the support set.
  void blend(std::span<const float> all, std::span<double> out) const;

  SupportSet support_;
  simd::Matrix blends_;
  Transform whitener_;
};

}  // namespace pairstream::pairs
