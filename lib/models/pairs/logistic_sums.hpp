#pragma once

#include <optional>
#include <vector>

#include "models/pairs/pair_set.hpp"

namespace pairstream::pairs {

/// What one pass over the pairs gives, on the raw features.
struct PassSums {
  Dense gradient;
  std::vector<double> row_curvatures;  ///< For each row, that of all the pairs that it is in.
  double squared_slopes = 0;
};

/// The passes of a Quadratic, for the logistic loss on a difference of rows' scores. They are
/// several times as fast as the general ones, and keep one number a row instead of one a pair.
class LogisticSums {
 public:
  /// Nothing, if a score under the raw `weights` is too large for its exponential.
  [[nodiscard]] std::optional<PassSums> move_to(const PairSet& pairs, const Dense& weights);
  /// At the weights of the last `move_to`, which must have succeeded.
  [[nodiscard]] Dense hessian_times(const PairSet& pairs, const Dense& direction) const;

 private:
  std::vector<Doubles> odds_;  ///< For each side, in the order of their visits.
};

}  // namespace pairstream::pairs
