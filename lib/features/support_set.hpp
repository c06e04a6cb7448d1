#pragma once

#include <span>

#include "core/random.hpp"
#include "features/scaler.hpp"
#include "pairstream/kernel.hpp"
#include "simd/matrix.hpp"

namespace pairstream {

/// The rows that a model is expanded on, and the features that they give any other row:
///
///   [ k(z, c_1) ... k(z, c_m), padding | z / sqrt(d), padding ]
///
/// A model is a weight for each feature. The second part is there only with a linear kernel part.
class SupportSet {
 public:
  /// Past this many columns, several share one linear feature, so that cost stays linear in d.
  static constexpr std::size_t max_linear = 512;
  static constexpr std::size_t max_width = max_budget + max_linear;

  /// No rows, and features that are all zero.
  SupportSet(std::size_t dimension, Kernel kernel);
  /// Chooses at most `budget` of `rows` by randomly pivoted Cholesky (Chen, Epperly, Tropp and
  /// Webber): each is drawn in proportion to how badly those before it represent it.
  /// Distances are measured with each column multiplied by its `stretch`; empty means all ones.
  SupportSet(Scaler scaler, Kernel kernel, double gamma, std::span<const float> stretch, Rows rows,
             std::size_t budget, Random& random);

  /// Writes the coordinates that the kernel sees: scaled, squashed and stretched.
  template <class T>
  void place(Row row, T* z) const {
    simd::standardise(row, units(), z);
  }

  /// Writes width() features. Cost: O(m d); no allocation.
  void features(Row row, std::span<float> out) const;
  /// The same values for each row, one after another in `out`, and about a third sooner.
  void features(std::span<const Row> rows, std::span<float> out) const;
  void features(Rows rows, std::span<float> out) const;
  [[nodiscard]] simd::Matrix features(Rows rows) const;

  /// Per column, the mean squared slope on `rows`, summed over the models that are rows of
  /// `weights`.
  [[nodiscard]] std::vector<double> sensitivity(simd::Block weights, Rows rows) const;
  [[nodiscard]] std::vector<double> sensitivity(std::span<const float> weights, Rows rows) const {
    return sensitivity({weights.data(), 1, weights.size(), 0}, rows);
  }

  /// What the model with these weights gains as each reading in turn is moved from `base` to `row`:
  /// the mean of doing so in the columns' order and in reverse. If sensors interact at most in
  /// pairs, these are the Shapley values. Cost: O(m d).
  [[nodiscard]] std::vector<double> shares(std::span<const float> weights, Row row, Row base) const;

  /// The matrix K of the norm: a model with weights a has |f|^2 = a' K a.
  [[nodiscard]] simd::Matrix gram() const { return gram(width()); }
  /// Its leading corner. Beyond the radial features it is the identity.
  [[nodiscard]] simd::Matrix radial_gram() const { return gram(centres_.columns()); }
  /// A lower triangular W with W K W' = I. The features W k are orthonormal in the kernel's space.
  [[nodiscard]] simd::Matrix whitener() const;
  /// Its leading corner. Beyond the radial features it is the identity.
  [[nodiscard]] simd::Matrix radial_whitener() const;
  /// W k for each row k.
  [[nodiscard]] simd::Matrix whitened(simd::Matrix features) const;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t radial_width() const { return centres_.columns(); }
  [[nodiscard]] std::size_t width() const { return centres_.columns() + simd::padded(linear_); }
  [[nodiscard]] double gamma() const { return gamma_; }
  [[nodiscard]] Kernel kernel() const { return kernel_; }
  [[nodiscard]] const Scaler& scaler() const { return scaler_; }

  void persist(state::Archive& archive);

 private:
  void make_room(std::size_t size);

  [[nodiscard]] simd::Units units() const { return scaler_.units(stretch_.data(), kernel_.linear); }
  /// The coordinates of at most `most` rows, evenly spaced.
  [[nodiscard]] simd::Matrix place_some(Rows rows, std::size_t most) const;
  [[nodiscard]] std::vector<std::size_t> pivots(const simd::Matrix& candidates, std::size_t budget,
                                                Random& random) const;
  [[nodiscard]] simd::Radial radial(simd::Block centres) const {
    return {centres, rate_, kernel_.shape == KernelShape::laplacian};
  }

  [[nodiscard]] simd::Matrix gram(std::size_t size) const;

  Scaler scaler_;
  Kernel kernel_;
  double gamma_ = 1;
  /// With a linear part the stretch includes its 1 / sqrt(d), and `rate_` is gamma with that
  /// undone.
  simd::Floats stretch_;
  float rate_ = 1;
  std::size_t size_ = 0;
  simd::Matrix centres_;  ///< One column per support row, as `place` gives it.
  std::size_t linear_;
};

}  // namespace pairstream
