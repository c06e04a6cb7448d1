#include "pipeline/learn/monitored_ranker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "adapt/refusals.hpp"
#include "models/rank/served_ranker.hpp"
#include "state/kinds.hpp"

namespace pairstream::pipeline {

MonitoredRanker::MonitoredRanker(Ranker ranker, const PipelineOptions& options, bool one_key)
    : ranker_(std::move(ranker)),
      relearns_(options.relearn),
      concept_({.false_alarm_rows = options.false_alarm_rows}),
      answers_(ranker_.dimension(), options, one_key) {}

std::size_t MonitoredRanker::bytes(std::size_t dimension, const PipelineOptions& options) {
  const std::size_t budget = options.ranker.budget;
  // Fitted to the heap use of the samples of rows, their features, and the curvature matrix.
  return 1024 * (256 + 26 * dimension + budget) + 8 * budget * budget +
         AnswerStage::bytes(dimension, options);
}

RankerStep MonitoredRanker::take(const Lesson& lesson, bool frozen, const Reporter& report) {
  const RankerStep step = frozen ? appraise(serving(), lesson.readings) : learn(lesson);
  // An unbounded loss may overflow. The row is already learned, so clamp rather than throw.
  const double pull = std::clamp(step.influence, 0.0, std::numeric_limits<double>::max());
  for (const Event& event : influence_.update(pull, lesson.origin)) report(event.detail);
  for (const Event& event : concept_.update(step.rank, lesson.outcome, lesson.origin.row)) {
    report(event.detail);
    // Restarting the trial would change which ranker serves, and so a frozen stream's scores.
    if (frozen && trial_ && trial_->challenger_serves()) continue;
    if (relearns_ && std::holds_alternative<DriftEvent>(event.detail)) relearn();
  }
  return step;
}

void MonitoredRanker::answer(Row readings, std::span<const std::size_t> given,
                             const RankerStep& alone, KeyAnswers& key, const AnswerOptions& options,
                             bool frozen, Step& step) {
  auto& ranker = const_cast<Ranker&>(serving());
  if (!frozen) count_score(ranker, alone.score);
  answers_.pass(readings, given, alone, key, ranker, options, frozen, step);
}

RankerStep MonitoredRanker::learn(const Lesson& lesson) {
  if (!trial_) return learn_row(ranker_, lesson.readings, lesson.outcome);
  const bool served = trial_->challenger_serves();
  // Two rankers learn the row, and the second may throw after the first has changed.
  const RankerStep step = all_or_nothing(may_refuse_outcomes(ranker_), ranker_, [&] {
    return trial_->update(ranker_, lesson.readings, lesson.outcome);
  });
  if (trial_->challenger_serves() != served) influence_.reset_baseline();
  if (trial_->won()) {
    ranker_ = std::move(trial_->challenger());
    ++replacements_;
    trial_.reset();
  } else if (trial_->lost()) {
    trial_.reset();
  }
  return step;
}

void MonitoredRanker::relearn() {
  if (!trial_) {
    trial_.emplace(ranker_);
    return;
  }
  if (trial_->challenger_serves()) influence_.reset_baseline();
  trial_->restart();
}

ModelSummary MonitoredRanker::summary() const {
  InfluenceSummary influence = influence_.summary();
  return {.ranker = serving().summary(),
          .concordance = concordance_.running(),
          .rolling_concordance = concordance_.rolling(),
          .concept_ready = concept_.summary().ready,
          .influence_ready = influence.ready,
          .relearning = trial_.has_value(),
          .replacements = replacements_,
          .influential = std::move(influence.top),
          .history = answers_.summary()};
}

void MonitoredRanker::change_columns(ColumnMap columns) {
  ranker_.change_columns(columns);
  if (trial_) trial_->challenger().change_columns(columns);
  answers_.change_columns(columns);
}

void MonitoredRanker::persist(state::Archive& archive) {
  const std::size_t dimension = ranker_.dimension();
  archive.field("ranker", ranker_);
  bool on_trial = trial_.has_value();
  archive.field("on_trial", on_trial);
  if (on_trial) archive.field("trial", trial_ ? *trial_ : trial_.emplace(ranker_));
  archive.require(ranker_.dimension() == dimension &&
                      (!trial_ || trial_->challenger().dimension() == dimension),
                  "a model must have the stream's columns");
  archive.field("replacements", replacements_);
  archive.field("concept", concept_);
  archive.field("influence", influence_);
  archive.field("concordance", concordance_);
  archive.field("answers", answers_);
}

}  // namespace pairstream::pipeline
