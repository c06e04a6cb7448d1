#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/rank/rank_table.hpp"
#include "pairstream/ranker.hpp"
#include "pipeline/answer/correction.hpp"
#include "pipeline/recall/order_check.hpp"

namespace pairstream::pipeline {

/// A score and its rank. Scores with and without history are ranked separately.
struct Scored {
  double score = missing;
  double rank = missing;
  bool recalled = false;  ///< Whether the score uses the row's history.
};

/// Scores a row by its history, wherever that has been shown to help and the rows are in order.
class HistoryRanker {  // NOLINT(clang-analyzer-optin.performance.Padding)
 public:
  explicit HistoryRanker(HistoryLayout layout) : layout_(layout), correction_(layout) {}

  /// Scores the history of a new row that is not its key's first. Unless `frozen`, the score
  /// updates the ranks.
  std::optional<Scored> pass(History history, bool frozen);
  /// Empty while history is not used.
  [[nodiscard]] std::optional<Scored> appraise(History history) const;

  /// As Correction::fit. `ranker` gave the histories their scores.
  std::vector<double> fit(const Ranker& ranker, const simd::Matrix& histories, const Sample& sample,
                          const FoldBounds& folds, Random& random);
  void withdraw() { correction_.withdraw(); }

  [[nodiscard]] HistoryLayout layout() const { return layout_; }
  [[nodiscard]] const Correction& correction() const { return correction_; }
  [[nodiscard]] bool in_use() const { return correction_.use() == HistoryUse::used; }
  [[nodiscard]] HistorySummary summary() const {
    return {correction_.use(), correction_.gain(), unordered_rows_};
  }

  /// Returns the old place of each term.
  std::vector<std::optional<std::size_t>> change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  RankTable ranks_;
  std::uint64_t unordered_rows_ = 0;
  HistoryLayout layout_;
  OrderCheck order_;
  Correction correction_;
};

}  // namespace pairstream::pipeline
