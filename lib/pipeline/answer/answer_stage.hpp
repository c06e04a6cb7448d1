#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include "pairstream/stream.hpp"
#include "pipeline/answer/failure_answers.hpp"
#include "pipeline/answer/key_answers.hpp"
#include "pipeline/answer/outcome_answers.hpp"
#include "pipeline/recall/condition_effects.hpp"
#include "pipeline/reporter.hpp"

namespace pairstream::pipeline {

[[nodiscard]] inline std::optional<double> if_known(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

/// Turns a kernel score into answers: the score with the key's history, its rank, a probability,
/// the time left, reasons and alerts. There is one for each model, and none of its calls throws.
class AnswerStage {
 public:
  /// A model that serves `one_key` keeps a smaller sample, since a fleet has many.
  AnswerStage(std::size_t dimension, const PipelineOptions& options, bool one_key);
  /// An upper estimate, for a model that serves one key.
  [[nodiscard]] static std::size_t bytes(std::size_t dimension, const PipelineOptions& options);

  /// Adds a row to its key's history, and fills in its step. `alone` is the ranker's result for the
  /// row without history. `given` are the conditions. Unless `frozen`, the scores update the ranks.
  void pass(Row readings, std::span<const std::size_t> given, const RankerStep& alone,
            KeyAnswers& key, const Ranker& ranker, const AnswerOptions& options, bool frozen,
            Step& step);
  /// Raises or clears the key's alert, after pass(). An active alert is cleared when a life ends.
  void alert(KeyAnswers& key, const Ranker& ranker, const AnswerOptions& options, bool life_ends,
             const Step& step, const Reporter& report) const;
  /// Adds the answers for the key's latest row to a summary that has its score and rank.
  void explain(const KeyAnswers& key, const Ranker& ranker, const AnswerOptions& options,
               std::span<const std::string> columns, KeySummary& summary) const;

  /// Learns the outcome of the row that pass() has just scored. `given` is that score.
  void learn(const Ranker& ranker, History history, const RankerStep& alone, const Scored& given,
             Outcome outcome);
  /// Learns an outcome that arrived after its row.
  void learn(const Ranker& ranker, History history, const RankerStep& alone, Outcome outcome);
  /// Under Learning::failures: the key's life has reached this row, or has ended.
  void run(const Ranker& ranker, KeyAnswers& key, std::uint64_t stream_row, const HeldRow& row);
  void end(const Ranker& ranker, const KeyAnswers& key, const EndedLife& ended);

  /// Overwrites the predicted readings for the key's latest row, if its conditions are known.
  void expect(const KeyAnswers& key, std::span<double> readings) const;

  [[nodiscard]] HistorySummary summary() const { return by_history_.summary(); }
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  void foretell(const Ranker& ranker, bool recalled, const AnswerOptions& options,
                Step& step) const;
  void give_reasons(const KeyAnswers& key, const Ranker& ranker, Step& step) const;

  std::size_t dimension_;
  bool clocked_ = false;  ///< The rows that it learns from have times.
  ConditionEffects conditions_;
  HistoryRanker by_history_;
  std::variant<OutcomeAnswers, FailureAnswers> learned_;
};

}  // namespace pairstream::pipeline
