#pragma once

#include <cstddef>
#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream::anomaly {

/// Divides the operating conditions seen so far into at most 256 regions, and tracks how well each
/// has been learned. Distances are in the conditions' standard deviations.
class Regions {
 public:
  explicit Regions(std::size_t conditions);

  struct Place {
    std::size_t region = 0;
    /// The conditions that put the row far from every known region. Usually empty.
    std::vector<std::size_t> novel;
  };

  /// Finds the row's region, or begins one. Requires: no missing value.
  Place locate(Row conditions);
  /// Counts a learned row. `error` is its mean squared error, relative to that of known regions.
  void count(std::size_t region, double error);

  /// Whether the readings there are predicted as well as elsewhere.
  [[nodiscard]] bool known(std::size_t region) const;
  /// Whether the region has had enough rows, so that learning has stopped there.
  [[nodiscard]] bool full(std::size_t region) const;
  /// Whether each condition is within the range that it had at the last accept_range(). A known
  /// region at the edge may extend beyond the values that have been learned.
  [[nodiscard]] bool in_range(Row conditions) const;
  void accept_range() { accepted_ = range_; }
  void persist(state::Archive& archive);

 private:
  void learn_scales(Row conditions);
  [[nodiscard]] Row centre(std::size_t region) const;
  [[nodiscard]] double squared_distance(Row conditions, std::size_t region) const;
  void coarsen();

  std::vector<double> means_;
  std::vector<double> variances_;
  std::vector<double> precisions_;  ///< Made from the variances for each row.
  std::vector<double> range_;       ///< The highest of each condition, and of its negative.
  std::vector<double> accepted_;
  double rows_ = 0;
  double squared_radius_;
  std::vector<double> centres_;
  std::vector<double> counts_;
  std::vector<double> errors_;  ///< Zero once the region is known.
};

}  // namespace pairstream::anomaly
