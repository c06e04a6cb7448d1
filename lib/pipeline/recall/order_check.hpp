#pragma once

#include <cstdint>
#include <vector>

#include "pipeline/recall/history_layout.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// Detects when rows are clearly out of order, so that their history would mislead.
///
/// A shuffled row is no nearer to its fastest running mean than to its slowest, and is farther from
/// it than the training rows were. Both tests are needed, because an ordered sensor meets the first
/// when it is quiet and the second when it is unusually active.
class OrderCheck {
 public:
  /// Notes which channels of these histories move smoothly, and by how much.
  void learn(const simd::Matrix& histories, HistoryLayout layout);
  /// Returns whether the latest rows, over all keys, appear to be in order.
  bool follows(History history) {
    if (rows_to_skip_ == 0) return judge(history);
    --rows_to_skip_;
    return true;
  }
  /// Whether any channel moved smoothly in the rows that were learned.
  [[nodiscard]] bool has_seen_order() const { return !smooth_.empty(); }

  /// `terms` is from HistoryLayout::change_columns.
  void change_terms(ColumnMap terms);
  void persist(state::Archive& archive, HistoryLayout layout);

 private:
  struct Channel {
    std::uint64_t step_term;  ///< The places in a history of the two distances below.
    std::uint64_t spread_term;
    double usual_step;
    double step;    ///< The recent distance from the fastest mean.
    double spread;  ///< The same from the slowest.
  };

  bool judge(History history);

  std::vector<Channel> smooth_;
  std::uint32_t rows_to_skip_ = 0;
  bool follows_ = true;
};

}  // namespace pairstream::pipeline
