#include "pipeline/trial.hpp"

#include <algorithm>

namespace pairstream::pipeline {
namespace {

constexpr std::size_t trial_partners = 64;
// Rows are counted by the share of the stream that they pair with, so a rare outcome takes longer.
/// "Lately" is about this many rows.
constexpr double lead_rows = 100;
/// A young model follows runs of equal labels, which flatters it, so it must lead by this much.
constexpr double lead_to_serve = 0.05;
/// A new model is about as good as it will get after this many rows.
constexpr double deciding_tenure = 5000;

}  // namespace

RankerStep appraise(const Ranker& ranker, Row readings) {
  const double score = ranker.score(readings);
  return {.score = score, .rank = ranker.rank_of_score(score)};
}

Trial::Trial(const Ranker& old)
    : challenger_(old.dimension(), old.options()),
      old_partners_(trial_partners),
      new_partners_(trial_partners) {}

RankerStep Trial::update(Ranker& old, Row readings, Outcome outcome) {
  const bool served = challenger_serves_;
  const RankerStep old_step = served ? appraise(old, readings) : old.update(readings, outcome);
  const RankerStep new_step = challenger_.update(readings, outcome);
  const Agreement old_order = old_partners_.compare_and_add(old_step.rank, outcome);
  const Agreement new_order = new_partners_.compare_and_add(new_step.rank, outcome);
  lead_ += (new_order.concordance - old_order.concordance - lead_) * new_order.share / lead_rows;
  tenure_ += served ? new_order.share : -new_order.share;
  challenger_serves_ = lead_ > (served ? 0 : lead_to_serve);
  return served ? new_step : old_step;
}

void Trial::restart() {
  const double tenure = std::max(tenure_, 0.0);
  *this = Trial(challenger_);
  tenure_ = tenure;
}

bool Trial::won() const { return tenure_ >= deciding_tenure; }
bool Trial::lost() const { return tenure_ <= -deciding_tenure; }

void Trial::persist(state::Archive& archive) {
  archive.field("challenger", challenger_);
  archive.field("old_partners", old_partners_);
  archive.field("new_partners", new_partners_);
  archive.field("lead", lead_);
  archive.field("tenure", tenure_);
  archive.field("challenger_serves", challenger_serves_);
}

}  // namespace pairstream::pipeline
