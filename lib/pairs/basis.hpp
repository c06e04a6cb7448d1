#pragma once

#include <memory>
#include <utility>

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

/// The features of a support set.
class SupportBasis final : public Basis {
 public:
  explicit SupportBasis(SupportSet support)
      : support_(std::move(support)), whitener_(simd::widened(support_.whitener())) {}

  using Basis::features;
  void features(Rows rows, Dense& out) const override;
  [[nodiscard]] const Transform& whitener() const override { return whitener_; }
  [[nodiscard]] std::size_t size() const override { return support_.size(); }
  [[nodiscard]] const SupportSet& support() const { return support_; }

  /// Writes width() values. No allocation.
  void features(Row row, std::span<double> out) const;

 private:
  SupportSet support_;
  Transform whitener_;
};

}  // namespace pairstream::pairs
