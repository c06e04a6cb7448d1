#include "monitor/outcome_sample.hpp"

#include <algorithm>
#include <span>
#include <string>

#include "simd/pair_tally.hpp"

namespace pairstream {
namespace {

/// With this many partners, their sampling error is small compared with the variation between rows.
constexpr std::size_t partners_per_stratum = 16;
constexpr std::uint64_t negligible_odds = 1024;

}  // namespace

std::size_t OutcomeSample::stratum_of(Outcome outcome) const {
  if (outcome.censored) return censored;
  // By arithmetic, since a branch on the outcome would often be mispredicted.
  const auto is_not = [&](std::size_t k) -> std::size_t {
    return strata_[k].outcomes.empty() ? 0 : strata_[k].outcomes.front() != outcome.value;
  };
  return is_not(0) + (is_not(0) & is_not(1));
}

Agreement OutcomeSample::compare_and_add(double score, Outcome outcome) {
  double pairs = 0;
  double lead = 0;
  const auto compare_with = [&](std::size_t k) {
    const Stratum& stratum = strata_[k];
    // A real-valued outcome leaves one row in each class, which is not worth comparing with.
    if (stratum.seen <= strata_[others].seen / negligible_odds) return;
    const std::size_t count = std::min(stratum.scores.size(), partners_per_stratum);
    const std::size_t first = random_.below(stratum.scores.size() / partners_per_stratum) * count;
    const simd::PairTally tally = simd::tally_pairs(
        score, outcome.censored ? missing : outcome.value, k == censored ? missing : outcome.value,
        std::span(stratum.scores).subspan(first, count), &stratum.outcomes[first]);
    const double weight = static_cast<double>(stratum.seen) / static_cast<double>(count);
    pairs += weight * static_cast<double>(tally.pairs);
    lead += weight * static_cast<double>(tally.lead);
  };
  const std::size_t own = stratum_of(outcome);
  if (own < classes) {
    compare_with(1 - own);
  } else {
    compare_with(0);
    compare_with(1);
  }
  compare_with(others);
  if (own != censored) compare_with(censored);
  std::uint64_t seen = 0;
  for (const Stratum& stratum : strata_) seen += stratum.seen;
  add(strata_[own], score, outcome.value);
  if (pairs == 0) return {};
  return {.concordance = 0.5 + 0.5 * lead / pairs, .share = pairs / static_cast<double>(seen)};
}

void OutcomeSample::add(double score, Outcome outcome) {
  add(strata_[stratum_of(outcome)], score, outcome.value);
}

void OutcomeSample::add(Stratum& stratum, double score, double outcome) {
  ++stratum.seen;
  if (stratum.scores.size() < capacity_) {
    stratum.scores.push_back(score);
    stratum.outcomes.push_back(outcome);
  } else if (const double slot =
                 random_.uniform() * static_cast<double>(std::min(stratum.seen, horizon_));
             slot < static_cast<double>(capacity_)) {
    stratum.scores[static_cast<std::size_t>(slot)] = score;
    stratum.outcomes[static_cast<std::size_t>(slot)] = outcome;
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
