#include "monitor/outcome_sample.hpp"

#include <algorithm>
#include <span>
#include <string>

namespace pairstream {
namespace {

/// With this many partners, their luck is small beside the difference between one row and the next.
constexpr std::size_t partners_per_stratum = 16;

struct PairTally {
  int pairs = 0;
  int lead = 0;  ///< Pairs ordered rightly, less those ordered wrongly.
};

PairTally tally_pairs(double score, double outcome, std::span<const double> scores,
                      std::span<const double> outcomes, bool may_be_above, bool may_be_below) {
  PairTally tally;
  for (std::size_t j = 0; j < scores.size(); ++j) {
    const int above = int{outcome > outcomes[j]} & int{may_be_above};
    const int below = int{outcome < outcomes[j]} & int{may_be_below};
    tally.pairs += above + below;
    tally.lead += (above - below) * (int{score > scores[j]} - int{score < scores[j]});
  }
  return tally;
}

}  // namespace

std::size_t OutcomeSample::stratum_of(Outcome outcome) const {
  if (outcome.censored) return censored;
  for (std::size_t k = 0; k < classes; ++k) {
    if (strata_[k].outcomes.empty() || strata_[k].outcomes.front() == outcome.value) return k;
  }
  return others;
}

Agreement OutcomeSample::compare_and_add(double score, Outcome outcome) {
  const std::size_t own = stratum_of(outcome);
  double seen = 0;
  double pairs = 0;
  double lead = 0;
  for (std::size_t k = 0; k < strata_.size(); ++k) {
    const Stratum& stratum = strata_[k];
    seen += static_cast<double>(stratum.seen);
    if (stratum.scores.empty() || (k == own && k != others)) continue;
    const std::size_t count = std::min(stratum.scores.size(), partners_per_stratum);
    const std::size_t first = random_.below(stratum.scores.size() / count) * count;
    const PairTally tally = tally_pairs(
        score, outcome.value, std::span(stratum.scores).subspan(first, count),
        std::span(stratum.outcomes).subspan(first, count), !outcome.censored, k != censored);
    const double weight = static_cast<double>(stratum.seen) / static_cast<double>(count);
    pairs += weight * tally.pairs;
    lead += weight * tally.lead;
  }
  add(score, outcome);
  if (pairs == 0) return {};
  return {.concordance = 0.5 + 0.5 * lead / pairs, .share = pairs / seen};
}

void OutcomeSample::add(double score, Outcome outcome) {
  Stratum& stratum = strata_[stratum_of(outcome)];
  ++stratum.seen;
  if (stratum.scores.size() < capacity_) {
    stratum.scores.push_back(score);
    stratum.outcomes.push_back(outcome.value);
  } else if (const double slot = random_.uniform() * static_cast<double>(stratum.seen);
             slot < static_cast<double>(capacity_)) {
    stratum.scores[static_cast<std::size_t>(slot)] = score;
    stratum.outcomes[static_cast<std::size_t>(slot)] = outcome.value;
  }
}

std::vector<ScoredRow> OutcomeSample::rows() const {
  std::vector<ScoredRow> rows;
  for (std::size_t k = 0; k < strata_.size(); ++k) {
    const auto& [seen, scores, outcomes] = strata_[k];
    for (std::size_t j = 0; j < scores.size(); ++j) {
      rows.push_back({scores[j], k == censored ? Outcome::at_most(outcomes[j]) : outcomes[j],
                      static_cast<double>(seen) / static_cast<double>(scores.size())});
    }
  }
  return rows;
}

void OutcomeSample::persist(state::Archive& archive) {
  archive.field("random", random_);
  for (std::size_t k = 0; k < strata_.size(); ++k) {
    archive.group(std::to_string(k), [&] {
      Stratum& stratum = strata_[k];
      archive.field("seen", stratum.seen);
      archive.field("scores", stratum.scores);
      archive.field("outcomes", stratum.outcomes);
      archive.require(stratum.scores.size() == stratum.outcomes.size() &&
                          stratum.scores.size() == std::min<std::uint64_t>(stratum.seen, capacity_),
                      "a sample must be as large as the rows seen allow");
    });
  }
}

}  // namespace pairstream
