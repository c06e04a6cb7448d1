#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "pipeline/answer/calibration.hpp"
#include "pipeline/answer/history_ranker.hpp"
#include "pipeline/answer/history_sample.hpp"

namespace pairstream::pipeline {

/// What a model learns from outcomes besides its kernel: the ranker on history, which it refits on
/// a schedule, and the probability for each rank.
class OutcomeAnswers {
 public:
  OutcomeAnswers(HistoryLayout layout, std::size_t sample_rows, const RankerOptions& options);

  /// `alone` and `recalled` are the row's scores from before it was learned. `history` is empty for
  /// a row that had no past.
  void learn(HistoryRanker& by_history, const Ranker& ranker, History history, const Scored& alone,
             const std::optional<Scored>& recalled, Outcome outcome);
  [[nodiscard]] double probability(const Scored& scored) const {
    return (scored.recalled ? recalled_ : alone_).probability(scored.rank);
  }

  void change_terms(ColumnMap terms) { sample_.change_terms(terms); }
  void persist(state::Archive& archive);

 private:
  struct Partner {
    double outcome = missing;
    double alone = 0;
    double recalled = 0;
  };

  /// Returns whether history has lately ordered pairs clearly worse than the kernel alone.
  bool has_fallen_behind(const Partner& row);
  void fit(HistoryRanker& by_history, const Ranker& ranker);

  std::optional<double> half_life_;
  Random random_;
  HistorySample sample_;
  std::uint64_t lessons_ = 0;  ///< Labelled rows with a history, since history was last withdrawn.
  std::uint64_t next_fit_;
  std::array<Partner, 16> partners_{};
  double lead_ = 0;
  Calibration alone_;
  Calibration recalled_;
};

}  // namespace pairstream::pipeline
