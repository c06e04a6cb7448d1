#include "pairstream/concordance.hpp"

#include <algorithm>
#include <cmath>

#include "monitor/outcome_sample.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

constexpr std::size_t sampled_rows = 4096;
constexpr std::size_t rolling_rows = 1000;

/// A Fenwick tree of weights by position.
class PrefixWeights {
 public:
  explicit PrefixWeights(std::size_t size) : tree_(size + 1) {}

  void add(std::size_t position, double weight) {
    for (std::size_t i = position + 1; i < tree_.size(); i += i & -i) tree_[i] += weight;
  }

  [[nodiscard]] double before(std::size_t position) const {
    double sum = 0;
    for (std::size_t i = position; i > 0; i -= i & -i) sum += tree_[i];
    return sum;
  }

 private:
  std::vector<double> tree_;
};

/// Replaces each score by the number of distinct lower ones.
void number_scores(std::vector<ScoredRow>& rows) {
  std::ranges::sort(rows, {}, &ScoredRow::score);
  double position = -1;
  double previous = missing;
  for (ScoredRow& row : rows) {
    if (std::exchange(previous, row.score) != row.score) ++position;
    row.score = position;
  }
}

/// Exact, by weight. Cost: O(n log n).
std::optional<double> concordance_of(std::vector<ScoredRow> rows) {
  // A NaN would break the sort. Only a corrupt checkpoint holds one.
  std::erase_if(rows, [](const ScoredRow& row) {
    return std::isnan(row.score) || std::isnan(row.outcome.value);
  });
  number_scores(rows);
  std::ranges::sort(rows, {}, [](const ScoredRow& row) { return row.outcome.value; });
  PrefixWeights lower(rows.size());
  double lower_weight = 0;
  double pairs = 0;
  double right = 0;
  auto next_lower = rows.begin();
  for (const ScoredRow& row : rows) {
    for (; next_lower->outcome.value < row.outcome.value; ++next_lower) {
      lower.add(static_cast<std::size_t>(next_lower->score), next_lower->weight);
      lower_weight += next_lower->weight;
    }
    if (row.outcome.censored) continue;
    const auto position = static_cast<std::size_t>(row.score);
    pairs += row.weight * lower_weight;
    right += row.weight * (lower.before(position) + lower.before(position + 1)) / 2;
  }
  return pairs > 0 ? std::optional(right / pairs) : std::nullopt;
}

}  // namespace

struct ConcordanceMeter::Impl {
  OutcomeSample sample{sampled_rows};
  std::uint64_t rows = 0;
  struct Recent {
    double score;
    double outcome;
    std::uint64_t censored;
  };
  std::vector<Recent> recent;  ///< A ring.
};

ConcordanceMeter::ConcordanceMeter() : impl_(std::in_place) {}

void ConcordanceMeter::update(double score, Outcome outcome) {
  if (std::isnan(score) || std::isnan(outcome.value)) return;
  auto& [sample, rows, recent] = *impl_;
  sample.add(score, outcome);
  if (recent.size() < rolling_rows) recent.emplace_back();
  recent[rows++ % rolling_rows] = {score, outcome.value, outcome.censored};
}

std::optional<double> ConcordanceMeter::running() const {
  return concordance_of(impl_->sample.rows());
}

std::optional<double> ConcordanceMeter::rolling() const {
  std::vector<ScoredRow> rows;
  rows.reserve(impl_->recent.size());
  for (const auto& [score, outcome, censored] : impl_->recent) {
    rows.push_back({score, censored != 0 ? Outcome::at_most(outcome) : outcome});
  }
  return concordance_of(std::move(rows));
}

void persist(state::Archive& archive, ConcordanceMeter& meter) {
  auto& [sample, rows, recent] = *detail::Access::impl(meter);
  archive.field("sample", sample);
  archive.field("rows", rows);
  archive.records("recent", recent, [](auto& row, auto visit) {
    visit("score", row.score);
    visit("outcome", row.outcome);
    visit("censored", row.censored);
  });
  archive.require(recent.size() == std::min<std::uint64_t>(rows, rolling_rows),
                  "the rolling window must be as long as the rows seen allow");
}

}  // namespace pairstream
