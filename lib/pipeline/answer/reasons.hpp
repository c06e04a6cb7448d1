#pragma once

#include "pairstream/observation.hpp"
#include "pairstream/ranker.hpp"
#include "pipeline/answer/history_ranker.hpp"

// Each sensor's share of a score. Both calls set the `shares` and `reasons` of a step that has its
// score. The shares sum to that score less that of a typical row with a typical past.
namespace pairstream::pipeline {

struct Departure {
  Row readings;
  Row typical{};  ///< Each column's median, if this is left empty.
  /// The conditions, which `typical` shares with the readings.
  std::span<const std::size_t> given{};
};

void explain_alone(const Ranker& ranker, Departure row, Step& step);
/// A sensor's share is its own terms of the history, plus its part in the kernel score and in that
/// score's running means.
void explain_recalled(const Ranker& ranker, const HistoryRanker& by_history, Departure row,
                      History history, Step& step);

}  // namespace pairstream::pipeline
