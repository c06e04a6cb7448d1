#include "pipeline/answer/history_ranker.hpp"

#include <cmath>
#include <utility>

#include "features/quantiles.hpp"
#include "models/rank/served_ranker.hpp"

namespace pairstream::pipeline {
namespace {

/// Ranks copied from the kernel score are a first estimate, with the weight of this many rows.
constexpr double borrowed_rank_rows = 512;

double spread_of(std::vector<double> scores) { return Quantiles(scores).spread(); }

}  // namespace

std::optional<Scored> HistoryRanker::appraise(History history) const {
  if (!in_use()) return std::nullopt;
  const double score = correction_.score(history);
  return Scored{score, ranks_.rank(score), true};
}

std::optional<Scored> HistoryRanker::pass(History history, bool frozen) {
  if (!in_use()) {
    if (correction_.use() == HistoryUse::unhelpful && !order_.has_seen_order()) ++unordered_rows_;
    return std::nullopt;
  }
  if (!order_.follows(history)) {
    ++unordered_rows_;
    return std::nullopt;
  }
  const double score = correction_.score(history);
  return Scored{score, frozen ? ranks_.rank(score) : ranks_.rank_and_count(score), true};
}

std::vector<double> HistoryRanker::fit(const Ranker& ranker, const simd::Matrix& histories,
                                       const Sample& sample, const FoldBounds& folds,
                                       Random& random) {
  if (!layout_.recalls) return {};
  const bool was_in_use = in_use();
  std::vector<double> alone;
  std::vector<double> before;
  for (std::size_t i = 0; i < histories.rows(); ++i) {
    alone.push_back(histories[i][HistoryLayout::score]);
    before.push_back(was_in_use ? correction_.score(histories[i]) : alone.back());
  }
  order_.learn(histories, layout_);
  std::vector<double> held_out = correction_.fit(histories, sample, folds, random);
  if (!in_use()) return {};

  std::vector<double> after;
  after.reserve(histories.rows());
  for (std::size_t i = 0; i < histories.rows(); ++i)
    after.push_back(correction_.score(histories[i]));
  // Under another loss the kernel score is not in log-odds, so rescale to match its units.
  if (const double stretch = spread_of(alone) / spread_of(after);
      ranker.options().loss != Loss() && std::isnormal(stretch)) {
    correction_.stretch(stretch);
    for (double& score : after) score *= stretch;
  }
  if (!was_in_use) {
    ranks_ = rank_table(ranker);
    ranks_.shift(steady_score(ranker, 0));
  }
  ranks_.carry_over(std::move(before), after, was_in_use ? HUGE_VAL : borrowed_rank_rows);
  for (std::size_t i = 0; !ranks_.ready(); ++i) ranks_.count(after[i % after.size()]);
  return held_out;
}

std::vector<std::optional<std::size_t>> HistoryRanker::change_columns(ColumnMap columns) {
  auto terms = layout_.change_columns(columns);
  correction_.change_terms(layout_, terms);
  order_.change_terms(terms);
  return terms;
}

void HistoryRanker::persist(state::Archive& archive) {
  archive.field("correction", correction_);
  archive.field("ranks", ranks_);
  archive.group("order", [&] { order_.persist(archive, layout_); });
  archive.field("unordered_rows", unordered_rows_);
  archive.require(!in_use() || ranks_.ready(), "a correction in use must have its ranks");
}

}  // namespace pairstream::pipeline
