#pragma once

#include "models/rank/rank_table.hpp"
#include "pairstream/ranker.hpp"

// What a stream needs of its ranker beyond the public calls. It scores a row on arrival and may
// learn it much later, or never, so it needs the two halves of Ranker::update separately.
namespace pairstream {

/// Ranker::update, except that the score is not counted towards the ranks.
RankerStep learn_row(Ranker& ranker, Row row, Outcome outcome);
/// Counts one row's score towards the ranks.
void count_score(Ranker& ranker, double score);

/// The score without the jumps that it makes whenever the stream's mean is estimated anew. These
/// are comparable over time, as a history needs them to be.
[[nodiscard]] double steady_score(const Ranker& ranker, double score);
[[nodiscard]] const RankTable& rank_table(const Ranker& ranker);
/// The median of each column. NaN for one that has had no reading.
[[nodiscard]] Row typical_row(const Ranker& ranker);
/// As SupportSet::shares.
[[nodiscard]] std::vector<double> kernel_shares(const Ranker& ranker, Row row, Row base);

}  // namespace pairstream
