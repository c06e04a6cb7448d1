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
/// several times as fast as the general ones, and keep two numbers a row instead of one a pair.
class LogisticSums {
 public:
  /// It borrows `pairs`, which must be of rows.
  explicit LogisticSums(const PairSet& pairs);

  /// Nothing, if a score under the raw `weights` is too large for its exponential.
  [[nodiscard]] std::optional<PassSums> move_to(const Dense& weights);
  /// Whether the last `move_to` gave its sums.
  [[nodiscard]] bool ready() const { return ready_; }
  /// At the weights of the last `move_to`. Requires: ready().
  [[nodiscard]] Dense hessian_times(const Dense& direction) const;

 private:
  /// One pass. It scores the rows by `model`, asks `odds_of(row, score)`, and gives each group to
  /// the kernel `add`.
  template <class OddsOf, class Add>
  PassSums sum(const Dense& model, OddsOf odds_of, Add add) const;

  const PairSet* pairs_;
  std::vector<std::size_t> ascending_;  ///< Each group's rows by outcome, so that ties are skipped.
  std::vector<double> odds_;
  bool ready_ = false;
};

}  // namespace pairstream::pairs
