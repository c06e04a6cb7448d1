#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "pipeline/answer/history_ranker.hpp"
#include "pipeline/answer/history_sample.hpp"
#include "pipeline/answer/life_table.hpp"
#include "pipeline/answer/running_lives.hpp"

namespace pairstream::pipeline {

/// The time that a row had left, negated so that a higher outcome is an earlier failure. A machine
/// that has not failed had longer to live.
[[nodiscard]] inline Outcome life_outcome(double age, double age_reached, bool failed) {
  const double outcome = -std::clamp(age_reached - age, 0.0, std::numeric_limits<double>::max());
  return failed ? outcome : Outcome::at_most(outcome);
}

/// A life that has just ended.
struct EndedLife {
  const HeldRows& rows;
  std::span<const double> scores;  ///< Each row's steady_score, from before any was learned.
  double stride;                   ///< The rows of the life that each sampled row represents.
  double age;
  bool failed;
};

/// What a model learns from machines' lives besides its kernel: the ranker on history, and the time
/// left for each score. Machines that were removed or are still running count as censored.
class FailureAnswers {
 public:
  FailureAnswers(std::size_t dimension, HistoryLayout layout, std::size_t sample_rows,
                 std::uint64_t seed);

  /// The life, named as in RunningLives, has reached this row.
  void run(HistoryRanker& by_history, const Ranker& ranker, std::uint64_t life, const HeldRow& row);
  void end(HistoryRanker& by_history, const Ranker& ranker, std::uint64_t life,
           const EndedLife& ended);
  /// A score that does not use history must come from steady_score.
  [[nodiscard]] Outlook outlook(const Scored& scored, double within) const {
    return (scored.recalled ? recalled_ : alone_).outlook(scored.score, within);
  }

  void change_columns(ColumnMap columns, ColumnMap terms);
  void persist(state::Archive& archive);

 private:
  void fit(HistoryRanker& by_history, const Ranker& ranker);

  Random random_;
  HistorySample ended_;  ///< Each outcome is the time left, negated. A group is a life.
  RunningLives running_;
  std::uint64_t lives_ = 0;
  std::uint64_t failures_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t fitted_failures_ = 0;
  std::uint64_t fitted_rows_ = 0;
  LifeTable alone_;
  LifeTable recalled_;
};

}  // namespace pairstream::pipeline
