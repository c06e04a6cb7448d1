#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pairstream/concept_monitor.hpp"
#include "pairstream/concordance.hpp"
#include "pairstream/influence_monitor.hpp"
#include "pairstream/stream.hpp"
#include "pipeline/answer/answer_stage.hpp"
#include "pipeline/learn/concept_trial.hpp"
#include "pipeline/reporter.hpp"

namespace pairstream::pipeline {

/// A row together with its outcome.
struct Lesson {
  Row readings;
  Outcome outcome;
  RowOrigin origin;
};

/// A ranker with its concept and influence monitors. It relearns after a concept drift.
class MonitoredRanker {
 public:
  MonitoredRanker(Ranker ranker, const PipelineOptions& options, bool one_key = false);
  MonitoredRanker(std::size_t dimension, const PipelineOptions& options, bool one_key = false)
      : MonitoredRanker(Ranker(dimension, options.ranker), options, one_key) {}

  /// An upper estimate, at its full size and with no trial under way.
  [[nodiscard]] static std::size_t bytes(std::size_t dimension, const PipelineOptions& options);

  [[nodiscard]] const Ranker& serving() const {
    return trial_ && trial_->challenger_serves() ? trial_->challenger() : ranker_;
  }
  /// Updates the monitors with the labelled row and, unless `frozen`, learns it. Returns the step
  /// from before learning.
  RankerStep take(const Lesson& lesson, bool frozen, const Reporter& report);
  /// Adds a row's earlier score and its outcome to the concordance.
  void judge(double score, Outcome outcome) { concordance_.update(score, outcome); }
  /// As AnswerStage::pass.
  void answer(Row readings, std::span<const std::size_t> given, const RankerStep& alone,
              KeyAnswers& key, const AnswerOptions& options, bool frozen, Step& step);
  [[nodiscard]] AnswerStage& answers() { return answers_; }
  [[nodiscard]] const AnswerStage& answers() const { return answers_; }

  [[nodiscard]] ModelSummary summary() const;
  [[nodiscard]] std::optional<double> rolling_concordance() const { return concordance_.rolling(); }
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  RankerStep learn(const Lesson& lesson);
  void relearn();

  Ranker ranker_;
  std::optional<ConceptTrial> trial_;
  bool relearns_;
  std::uint64_t replacements_ = 0;
  ConceptMonitor concept_;
  InfluenceMonitor influence_;
  ConcordanceMeter concordance_;
  AnswerStage answers_;
};

}  // namespace pairstream::pipeline
