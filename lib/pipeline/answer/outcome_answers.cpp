#include "pipeline/answer/outcome_answers.hpp"

#include <algorithm>
#include <cmath>

#include "models/rank/served_ranker.hpp"

namespace pairstream::pipeline {
namespace {

constexpr std::uint64_t first_fit_lessons = 192;
/// Refit each time the labelled rows have grown by half, or, beyond this many, threefold.
constexpr std::uint64_t many_lessons = 16384;
constexpr std::uint64_t longest_fit_interval = std::uint64_t{1} << 20U;
constexpr double half_lives_per_fit = 8;
constexpr double shortest_faded_interval = 8192;
/// The sample's weights are multiplied by this after a fit, as its kernel scores are out of date.
constexpr double kept_after_fit = 0.9;
constexpr double kept_after_falling_behind = 0.02;
constexpr std::uint64_t lessons_per_fade = 64;
/// One labelled row in `lessons_per_pair` is paired with a stored partner, and one in
/// `lessons_per_partner` is stored as a partner.
constexpr std::uint64_t lessons_per_pair = 4;
constexpr std::uint64_t lessons_per_partner = 68;
constexpr double lead_pairs = 128;
constexpr double worst_lead = -0.08;
constexpr double longest_calibration_memory = 262144;
constexpr double shortest_calibration_memory = 2048;

double calibration_memory(const RankerOptions& options) {
  return std::clamp(2 * options.half_life.value_or(HUGE_VAL), shortest_calibration_memory,
                    longest_calibration_memory);
}

/// In a file sorted by outcome, any slow mean predicts the outcome, which would not generalise.
bool is_sorted_by_outcome(const Sample& sample) {
  bool rises = false;
  bool falls = false;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    rises |= sample.outcome(i).value > sample.outcome(i - 1).value;
    falls |= sample.outcome(i).value < sample.outcome(i - 1).value;
  }
  return !rises || !falls;
}

}  // namespace

OutcomeAnswers::OutcomeAnswers(HistoryLayout layout, std::size_t sample_rows,
                               const RankerOptions& options)
    : half_life_(options.half_life),
      random_(options.seed),
      sample_(layout.width(), layout.recalls ? sample_rows : 1),
      next_fit_(first_fit_lessons),
      alone_(calibration_memory(options)),
      recalled_(alone_) {}

void OutcomeAnswers::learn(HistoryRanker& by_history, const Ranker& ranker, History history,
                           const Scored& alone, const std::optional<Scored>& recalled,
                           Outcome outcome) {
  alone_.learn(alone.rank, outcome);
  if (history.empty()) return;
  recalled_.learn(recalled.value_or(alone).rank, outcome);
  sample_.offer(history, steady_score(ranker, alone.score), outcome, random_);
  ++lessons_;
  if (half_life_ && lessons_ % lessons_per_fade == 0) {
    sample_.fade(std::exp2(-std::min(lessons_per_fade / *half_life_, 1.0)));
  }
  if (recalled && lessons_ % lessons_per_pair == 0 && !outcome.censored &&
      has_fallen_behind({outcome.value, alone.rank, recalled->rank})) {
    by_history.withdraw();
    sample_.fade(kept_after_falling_behind);
    lead_ = 0;
    lessons_ = 0;
    next_fit_ = 4 * first_fit_lessons;
  }
  if (lessons_ >= next_fit_) fit(by_history, ranker);
}

bool OutcomeAnswers::has_fallen_behind(const Partner& row) {
  const Partner& other = partners_[lessons_ / lessons_per_pair % partners_.size()];
  if (std::islessgreater(row.outcome, other.outcome)) {
    const int gain = int{row.recalled > other.recalled} - int{row.alone > other.alone};
    lead_ += ((row.outcome > other.outcome ? gain : -gain) - lead_) * (1 / lead_pairs);
    if (std::abs(lead_) < 1e-9) lead_ = 0;  // It would turn subnormal.
  }
  if (lessons_ % lessons_per_partner == 0) {
    partners_[lessons_ / lessons_per_partner % partners_.size()] = row;
  }
  return lead_ < worst_lead;
}

void OutcomeAnswers::fit(HistoryRanker& by_history, const Ranker& ranker) {
  const double faded_interval =
      std::max(half_lives_per_fit * half_life_.value_or(HUGE_VAL), shortest_faded_interval);
  const std::uint64_t interval =
      std::min(lessons_ < many_lessons ? lessons_ / 2 : 2 * lessons_, longest_fit_interval);
  next_fit_ = lessons_ + static_cast<std::uint64_t>(std::min<double>(interval, faded_interval));
  if (is_sorted_by_outcome(sample_.outcomes())) return;
  FoldBounds folds{};
  for (std::size_t f = 0; f <= fold_count; ++f) folds[f] = f * sample_.size() / fold_count;
  by_history.fit(ranker, sample_.histories(), sample_.outcomes(), folds, random_);
  sample_.fade(kept_after_fit);
}

void OutcomeAnswers::persist(state::Archive& archive) {
  archive.field("random", random_);
  archive.field("sample", sample_);
  archive.field("lessons", lessons_);
  archive.field("next_fit", next_fit_);
  archive.records("partners", std::span(partners_), [](Partner& partner, auto visit) {
    visit("outcome", partner.outcome);
    visit("alone", partner.alone);
    visit("recalled", partner.recalled);
  });
  archive.field("lead", lead_);
  archive.field("alone", alone_);
  archive.field("recalled", recalled_);
}

}  // namespace pairstream::pipeline
