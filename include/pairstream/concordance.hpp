#pragma once

#include <optional>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/outcome.hpp"

namespace pairstream {

/// The concordance of a stream's scores, in fixed memory: the share of pairs of rows with a known
/// order that the scores order correctly, ties counting a half. For two classes it is the AUC.
class ConcordanceMeter {
 public:
  ConcordanceMeter();

  /// Ignored if the score or the outcome is NaN. Cost: O(1).
  void update(double score, Outcome outcome);

  /// Over all the rows so far; empty until there is a pair. It is exact up to 4,096 rows of each
  /// class, and then estimated from a sample, with a standard error of about 0.005.
  /// Cost: about a millisecond.
  [[nodiscard]] std::optional<double> running() const;
  /// Over the last 1,000 rows, exactly. Cost: about a tenth of a millisecond.
  [[nodiscard]] std::optional<double> rolling() const;

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
