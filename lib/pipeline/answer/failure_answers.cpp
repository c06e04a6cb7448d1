#include "pipeline/answer/failure_answers.hpp"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "models/rank/served_ranker.hpp"

namespace pairstream::pipeline {
namespace {

constexpr std::uint64_t fewest_failures = 2;
/// Refit when the failures have grown by 1 / failure_parts, or the rows by 1 / row_parts.
constexpr std::uint64_t failure_parts = 8;
constexpr std::uint64_t row_parts = 2;
/// Past this many failures each new one changes little, and they must double.
constexpr std::uint64_t many_failures = 256;

}  // namespace

FailureAnswers::FailureAnswers(std::size_t dimension, HistoryLayout layout, std::size_t sample_rows,
                               std::uint64_t seed)
    : random_(seed), ended_(layout.width(), sample_rows), running_(dimension, sample_rows / 2) {}

void FailureAnswers::run(HistoryRanker& by_history, const Ranker& ranker, std::uint64_t life,
                         const HeldRow& row) {
  running_.offer(life, row, random_);
  if (row.readings.empty()) return;
  if (++rows_ > fitted_rows_ + fitted_rows_ / row_parts) fit(by_history, ranker);
}

void FailureAnswers::end(HistoryRanker& by_history, const Ranker& ranker, std::uint64_t life,
                         const EndedLife& ended) {
  running_.end(life);
  // Failures are assigned to the folds in turn, and so are removals.
  const std::uint64_t turn = ended.failed ? failures_ : lives_ - failures_;
  for (std::size_t i = 0; i < ended.rows.size(); ++i) {
    const HeldRow row = ended.rows[i];
    ended_.offer(row.history, ended.scores[i], life_outcome(row.age, ended.age, ended.failed),
                 random_, ended.stride, turn % fold_count);
  }
  ++lives_;
  if (!ended.failed || ended.rows.size() == 0) return;
  const std::uint64_t parts = fitted_failures_ < many_failures ? failure_parts : 1;
  if (++failures_ > fitted_failures_ + fitted_failures_ / parts) fit(by_history, ranker);
}

void FailureAnswers::fit(HistoryRanker& by_history, const Ranker& ranker) {
  fitted_failures_ = failures_;
  fitted_rows_ = rows_;
  if (failures_ < fewest_failures) return;

  const std::size_t most = ended_.size() + running_.size();
  simd::Matrix histories(most, by_history.layout().width());
  Sample outcomes(1, most + 1);
  std::vector<Survival> rows;
  const auto add = [&](History history, double score, Outcome outcome, double weight) {
    copy_history(history, histories[rows.size()]);
    histories[rows.size()][HistoryLayout::score] = static_cast<float>(score);
    outcomes.offer(std::array{score}, outcome, random_, weight);
    rows.push_back({score, -outcome.value, !outcome.censored, weight});
  };
  std::unordered_map<std::uint64_t, std::size_t> turns;
  std::vector<std::size_t> running_folds(running_.size());
  for (std::size_t i = 0; i < running_.size(); ++i) {
    running_folds[i] = turns.try_emplace(running_[i].row, turns.size()).first->second % fold_count;
  }
  FoldBounds folds{};
  for (std::size_t f = 0; f < fold_count; ++f) {
    for (std::size_t i = 0; i < ended_.size(); ++i) {
      if (ended_.group(i) != f) continue;
      const History history = ended_.history(i);
      add(history, history[HistoryLayout::score], ended_.outcomes().outcome(i),
          ended_.outcomes().weight(i));
    }
    for (std::size_t i = 0; i < running_.size(); ++i) {
      if (running_folds[i] != f) continue;
      const HeldRow row = running_[i];
      // The kernel has learned none of these rows, so its present score is out of sample.
      add(row.history, steady_score(ranker, ranker.score(row.readings)),
          life_outcome(row.age, running_.age_reached(i), /*failed=*/false), running_.weight(i));
    }
    folds[f + 1] = rows.size();
  }
  if (rows.size() != most || outcomes.size() != most) return;

  alone_ = LifeTable(rows);
  const std::vector<double> held_out = by_history.fit(ranker, histories, outcomes, folds, random_);
  if (held_out.empty()) return;
  // Keep the rows' held-out order, but give them the values of the fitted model's scores.
  std::vector<double> served(most);
  std::vector<std::pair<double, std::size_t>> order(most);
  for (std::size_t i = 0; i < most; ++i) {
    served[i] = by_history.correction().score(histories[i]);
    order[i] = {held_out[i], i};
  }
  boost::sort::pdqsort(served.begin(), served.end());
  boost::sort::pdqsort_branchless(order.begin(), order.end(),
                                  [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t k = 0; k < most; ++k) rows[order[k].second].score = served[k];
  recalled_ = LifeTable(std::move(rows));
}

void FailureAnswers::change_columns(ColumnMap columns, ColumnMap terms) {
  ended_.change_terms(terms);
  running_.change_columns(columns);
}

void FailureAnswers::persist(state::Archive& archive) {
  archive.field("random", random_);
  archive.field("ended", ended_);
  archive.field("running", running_);
  archive.field("lives", lives_);
  archive.field("failures", failures_);
  archive.field("rows", rows_);
  archive.field("fitted_failures", fitted_failures_);
  archive.field("fitted_rows", fitted_rows_);
  archive.field("alone", alone_);
  archive.field("recalled", recalled_);
}

}  // namespace pairstream::pipeline
