#include "pipeline/answer/answer_stage.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "models/rank/served_ranker.hpp"
#include "pipeline/answer/reasons.hpp"

namespace pairstream {

void AnswerOptions::validate() const {
  if (within) require_positive("within", *within);
  if (alert_above) require_between("alert_above", *alert_above, 0, 1);
}

namespace pipeline {
namespace {

constexpr std::size_t shared_history_rows = 6144;
/// The time left is estimated from a few hundred neighbouring rows, so it needs a larger sample.
constexpr std::size_t shared_life_rows = 8192;
constexpr std::size_t own_history_rows = 512;

std::variant<OutcomeAnswers, FailureAnswers> learner_for(std::size_t dimension,
                                                         const PipelineOptions& options,
                                                         bool one_key) {
  const HistoryLayout layout(dimension, options.history);
  if (options.learning == Learning::failures) {
    return FailureAnswers(dimension, layout, one_key ? own_history_rows : shared_life_rows,
                          options.ranker.seed);
  }
  return OutcomeAnswers(layout, one_key ? own_history_rows : shared_history_rows, options.ranker);
}

}  // namespace

AnswerStage::AnswerStage(std::size_t dimension, const PipelineOptions& options, bool one_key)
    : dimension_(dimension),
      by_history_({dimension, options.history}),
      learned_(learner_for(dimension, options, one_key)) {}

std::size_t AnswerStage::bytes(std::size_t dimension, const PipelineOptions& options) {
  const HistoryLayout layout(dimension, options.history);
  const std::size_t sampled = layout.width() * sizeof(float) + 5 * sizeof(double);
  const std::size_t running = options.learning == Learning::failures
                                  ? HeldRows::bytes_per_row(dimension, options.history) / 2
                                  : 0;
  return sizeof(AnswerStage) + own_history_rows * (sampled + running);
}

void AnswerStage::pass(Row readings, std::span<const std::size_t> given, const RankerStep& alone,
                       KeyAnswers& key, const Ranker& ranker, const AnswerOptions& options,
                       bool frozen, Step& step) {
  if (!frozen) clocked_ = key.recall.clocked();
  Ages ages = clocked_ ? Ages::by_clock : Ages::in_rows;
  if (std::holds_alternative<OutcomeAnswers>(learned_)) ages = Ages::none;
  key.recall.take(conditions_.remove(readings, given, frozen), steady_score(ranker, alone.score),
                  ages);
  std::ranges::copy(readings, key.readings.begin());
  const auto recalled =
      key.recall.has_past() ? by_history_.pass(key.recall.history(), frozen) : std::nullopt;
  key.recalled = recalled.has_value();
  step.score = recalled ? recalled->score : alone.score;
  step.rank = recalled ? recalled->rank : alone.rank;
  foretell(ranker, key.recalled, options, step);
  if (options.reasons) give_reasons(key, ranker, step);
}

void AnswerStage::foretell(const Ranker& ranker, bool recalled, const AnswerOptions& options,
                           Step& step) const {
  if (const auto* outcomes = std::get_if<OutcomeAnswers>(&learned_)) {
    step.probability = outcomes->probability({step.score, step.rank, recalled});
    return;
  }
  const Outlook outlook = std::get<FailureAnswers>(learned_).outlook(
      {recalled ? step.score : steady_score(ranker, step.score), step.rank, recalled},
      options.within.value_or(missing));
  step.probability = outlook.probability;
  step.time_left = outlook.median;
  step.time_left_lower = outlook.lower;
  step.time_left_upper = outlook.upper;
}

void AnswerStage::give_reasons(const KeyAnswers& key, const Ranker& ranker, Step& step) const {
  const std::vector<double> expected = conditions_.expected(key.readings);
  const Departure row{key.readings, expected, conditions_.given()};
  if (key.recalled) {
    explain_recalled(ranker, by_history_, row, key.recall.history(), step);
  } else {
    explain_alone(ranker, row, step);
  }
}

void AnswerStage::explain(const KeyAnswers& key, const Ranker& ranker, const AnswerOptions& options,
                          std::span<const std::string> columns, KeySummary& summary) const {
  Step step{.score = summary.score.value_or(missing), .rank = summary.rank.value_or(missing)};
  foretell(ranker, key.recalled, options, step);
  // A format-1 checkpoint has a key's score without the readings that made it.
  if (!std::isnan(key.recall.history()[HistoryLayout::score])) give_reasons(key, ranker, step);
  summary.probability = if_known(step.probability);
  summary.time_left = if_known(step.time_left);
  summary.time_left_lower = if_known(step.time_left_lower);
  summary.time_left_upper = if_known(step.time_left_upper);
  for (const std::size_t j : step.reasons) summary.reasons.push_back(columns[j]);
  summary.shares = std::move(step.shares);
  summary.alerting = key.alert.raised();
}

void AnswerStage::expect(const KeyAnswers& key, std::span<double> readings) const {
  std::ranges::copy(conditions_.expected(key.readings), readings.begin());
  for (const std::size_t j : conditions_.given()) readings[j] = missing;
}

void AnswerStage::alert(KeyAnswers& key, const Ranker& ranker, const AnswerOptions& options,
                        bool life_ends, const Step& step, const Reporter& report) const {
  if (life_ends || !options.alert_above) {
    if (std::exchange(key.alert, {}).raised()) report(ClearedEvent{if_known(step.rank)});
    return;
  }
  if (std::isnan(step.rank) || !key.alert.update(step.rank, *options.alert_above)) return;
  if (!key.alert.raised()) {
    report(ClearedEvent{step.rank});
    return;
  }
  Step why{.score = step.score};
  give_reasons(key, ranker, why);
  report(AlertEvent{step.score, step.rank, std::move(why.reasons), if_known(step.probability),
                    if_known(step.time_left), if_known(step.time_left_lower),
                    if_known(step.time_left_upper)});
}

void AnswerStage::learn(const Ranker& ranker, History history, const RankerStep& alone,
                        const Scored& given, Outcome outcome) {
  std::get<OutcomeAnswers>(learned_).learn(by_history_, ranker, history, {alone.score, alone.rank},
                                           given.recalled ? std::optional(given) : std::nullopt,
                                           outcome);
}

void AnswerStage::learn(const Ranker& ranker, History history, const RankerStep& alone,
                        Outcome outcome) {
  if (history.size() != by_history_.layout().width() || std::isnan(history[HistoryLayout::score])) {
    history = {};
  }
  std::get<OutcomeAnswers>(learned_).learn(
      by_history_, ranker, history, {alone.score, alone.rank},
      history.empty() ? std::nullopt : by_history_.appraise(history), outcome);
}

void AnswerStage::run(const Ranker& ranker, KeyAnswers& key, std::uint64_t stream_row,
                      const HeldRow& row) {
  if (key.life == 0) key.life = stream_row;
  std::get<FailureAnswers>(learned_).run(by_history_, ranker, key.life, row);
}

void AnswerStage::end(const Ranker& ranker, const KeyAnswers& key, const EndedLife& ended) {
  std::get<FailureAnswers>(learned_).end(by_history_, ranker, key.life, ended);
}

void AnswerStage::change_columns(ColumnMap columns) {
  dimension_ = columns.size();
  conditions_ = {};
  const auto terms = by_history_.change_columns(columns);
  if (auto* outcomes = std::get_if<OutcomeAnswers>(&learned_)) {
    outcomes->change_terms(terms);
  } else {
    std::get<FailureAnswers>(learned_).change_columns(columns, terms);
  }
}

void AnswerStage::persist(state::Archive& archive) {
  archive.group("conditions", [&] { conditions_.persist(archive, dimension_); });
  archive.field("clocked", clocked_);
  archive.contents(by_history_);
  std::visit([&](auto& learned) { archive.contents(learned); }, learned_);
}

}  // namespace pipeline
}  // namespace pairstream
