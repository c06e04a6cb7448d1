#pragma once

#include "models/pairs/pair_set.hpp"

namespace pairstream::pairs {

/// The mean of x x' over the whitened features x of the rows of `pairs`, about their mean if
/// `centred`. If there are more than `most` rows, about that many are drawn in proportion to their
/// weight.
[[nodiscard]] Dense second_moment(const PairSet& pairs, std::span<const double> weights,
                                  bool centred, std::size_t most);

/// The inverse of a risk's Hessian, as it would be if the two members of a pair were independent:
/// a change of features after which it is diagonal.
///
/// For a difference of scores the Hessian is then the rows' scatter, and for the other forms the
/// Kronecker square of their second moment, which has r^2 entries where the Hessian has r^4.
struct Metric {
  Metric() = default;
  /// `curvatures` has, for each row, the weighted curvature of all the pairs that it is in.
  Metric(Form form, const PairSet& pairs, std::span<const double> curvatures, double lambda,
         std::size_t most_rows);

  /// About M^-1 gradient, on whitened features.
  [[nodiscard]] Dense solve(const Dense& gradient) const;

  Transform turn;  ///< From the whitened features.
  Dense diagonal;  ///< Of the inverse, in the shape of the weights.
};

/// Entry (a, b) is 1 / (curvature values[a] values[b] + ridge).
[[nodiscard]] Dense kronecker_inverse(std::span<const double> values, double curvature,
                                      double ridge);

}  // namespace pairstream::pairs
