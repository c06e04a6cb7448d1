#pragma once

#include <vector>

namespace pairstream {

/// The quantiles of a column in which a value that occurs k times counts sqrt(k) times. A sensor
/// that sat stuck for most of the stream is then still scaled by its live readings.
class Quantiles {
 public:
  /// A stretch of values that holds hardly any readings.
  struct Gap {
    double start;
    double end;
    double removed_share;
  };

  /// Sorts `readings`, of which there must be some, and none missing.
  explicit Quantiles(std::vector<double>& readings);

  [[nodiscard]] double at(double share) const;
  /// The standard deviation, for Gaussian readings. Zero only if all readings are equal.
  [[nodiscard]] double spread() const;

  /// Shrinks the widest gaps to a few times the usual distance between quantiles, and returns
  /// them as they were. The median stays where it is.
  std::vector<Gap> close_gaps();

 private:
  std::vector<double> values_;
  std::vector<double> cumulative_;
};

}  // namespace pairstream
