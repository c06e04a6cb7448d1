#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "state/archive.hpp"

namespace pairstream {

/// Where a score stands among all those counted so far, out to about one in 400,000 at either end.
///
/// Scores are counted in bins whose edges follow fixed quantiles, which crowd towards the tails.
/// Later scores count for more: about the last quarter of them set the ranks.
class RankTable {
 public:
  /// No allocation.
  void count(double score);
  /// Whether enough scores have been counted to ask for a rank.
  [[nodiscard]] bool ready() const { return counted_ >= least_scores; }
  /// The share of the scores that are lower, ties counting a half. Requires: ready().
  [[nodiscard]] double rank(double score) const;
  /// `rank` and then `count`, with one search. Requires: ready().
  double rank_and_count(double score);

  /// Follows a change of the model, given what the same rows scored before and after it. The
  /// scores so far then count for less, and at most `most_weight` in all.
  void carry_over(std::vector<double> before, std::vector<double> after,
                  double most_weight = HUGE_VAL);
  /// Follows a change that added this much to every score.
  void shift(double change);
  void persist(state::Archive& archive);

  static constexpr std::size_t edge_count = 128;

 private:
  static constexpr std::uint64_t least_scores = 512;

  [[nodiscard]] std::size_t bin_of(float score) const;
  void count_in(std::size_t bin, float score);
  [[nodiscard]] double rank_in(std::size_t bin, float score) const;
  void move_edges();
  void tabulate();

  /// Ascending, from the lowest score to the highest. At first, simply the first scores.
  alignas(64) std::array<float, edge_count> edges_{};
  std::array<float, edge_count + 1> fresh_{};  ///< The scores in each bin since the edges moved.
  float lowest_ = 0;
  float highest_ = 0;
  double weight_ = 0;  ///< Of the scores before that, which the edges describe.
  std::uint64_t counted_ = 0;
  std::uint64_t next_move_ = edge_count;
  // These follow from the edges and their weight.
  std::array<double, edge_count> ranks_{};
  std::array<double, 2> tail_scales_{};
};

}  // namespace pairstream
