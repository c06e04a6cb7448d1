#pragma once

#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// A row's score, and how long its machine ran after it.
struct Survival {
  double score;
  double time;
  bool failed;  ///< Otherwise it was removed then, or is running still.
  double weight;
};

struct Outlook {
  double probability = missing;  ///< Of a failure within the time that was asked about.
  double lower = missing;        ///< The 5%, 50% and 95% points of the time left.
  double median = missing;
  double upper = missing;
};

/// The distribution of the time left, given a score: a Kaplan-Meier estimate on the rows with the
/// nearest scores. Past the last failure among those, it is extrapolated at their latest failure
/// rate.
class LifeTable {
 public:
  /// An empty table, whose outlooks are all missing.
  LifeTable() = default;
  explicit LifeTable(std::vector<Survival> rows);

  /// `within` may be missing.
  [[nodiscard]] Outlook outlook(double score, double within) const;
  void persist(state::Archive& archive);

 private:
  std::vector<double> scores_;  ///< Ascending.
  std::vector<double> times_;   ///< For each score, the times by which fixed shares have failed.
};

}  // namespace pairstream::pipeline
