#include "pipeline/learn/concept_trial.hpp"

#include <algorithm>

#include "models/rank/served_ranker.hpp"
#include "state/kinds.hpp"

namespace pairstream::pipeline {
namespace {

/// Pair only with recent rows: rows from a past burst would favour the ranker that learned it.
constexpr std::size_t trial_partners = 64;
constexpr std::uint64_t trial_horizon = 128;
// A row is weighted by the share of the stream it pairs with, so a rare outcome takes longer.
/// The lead is a running mean over about this many rows.
constexpr double lead_rows = 100;
/// A new model fits runs of equal labels, which inflates its concordance. So the lead that it needs
/// in order to serve starts at `first_lead` and falls to `last_lead`.
constexpr double first_lead = 0.3;
constexpr double last_lead = 0.02;
constexpr double youth_rows = 400;
/// A new model is about as good as it will get after this many rows.
constexpr double deciding_tenure = 5000;

}  // namespace

RankerStep appraise(const Ranker& ranker, Row readings) {
  const double score = ranker.score(readings);
  return {.score = score, .rank = ranker.rank_of_score(score)};
}

ConceptTrial::ConceptTrial(const Ranker& old)
    : challenger_(old.dimension(), old.options()),
      old_partners_(trial_partners, trial_horizon),
      new_partners_(trial_partners, trial_horizon) {}

RankerStep ConceptTrial::update(Ranker& old, Row readings, Outcome outcome) {
  const bool served = challenger_serves_;
  const RankerStep old_step = served ? appraise(old, readings) : learn_row(old, readings, outcome);
  const RankerStep new_step = learn_row(challenger_, readings, outcome);
  const Agreement old_order = old_partners_.compare_and_add(old_step.rank, outcome);
  const Agreement new_order = new_partners_.compare_and_add(new_step.rank, outcome);
  lead_ += (new_order.concordance - old_order.concordance - lead_) * new_order.share / lead_rows;
  tenure_ += served ? new_order.share : -new_order.share;
  age_ += new_order.share;
  const double needed = last_lead + (first_lead - last_lead) * youth_rows / (youth_rows + age_);
  challenger_serves_ = lead_ > (served ? 0.75 * needed : needed);
  return served ? new_step : old_step;
}

void ConceptTrial::restart() {
  const double tenure = std::max(tenure_, 0.0);
  *this = ConceptTrial(challenger_);
  tenure_ = tenure;
}

bool ConceptTrial::won() const { return tenure_ >= deciding_tenure; }
bool ConceptTrial::lost() const { return tenure_ <= -deciding_tenure; }

void ConceptTrial::persist(state::Archive& archive) {
  archive.field("challenger", challenger_);
  archive.field("old_partners", old_partners_);
  archive.field("new_partners", new_partners_);
  archive.field("lead", lead_);
  archive.field("age", age_);
  archive.field("tenure", tenure_);
  archive.field("challenger_serves", challenger_serves_);
}

}  // namespace pairstream::pipeline
