#pragma once

#include <span>

#include "adapt/logistic.hpp"
#include "pairstream/outcome.hpp"
#include "simd/pairs.hpp"

namespace pairstream {

/// Scored rows, and the derivatives of their pairs' loss in each row's score.
///
/// A pair's loss depends on two scores, so the gradient of any sum of pair losses is
/// sum_i slope[i] features[i]. No pair is ever stored, and no pair touches a feature.
class PairTable {
 public:
  /// The most partners in one call of `pair`.
  static constexpr std::size_t max_partners = 64;

  /// Every entry starts with zero weight.
  explicit PairTable(std::size_t size) : rows_(size) {}

  /// Also clears the entry's derivatives.
  void set(std::size_t i, double score, Outcome outcome, double weight) {
    rows_.score[i] = static_cast<float>(score);
    rows_.set_outcome(i, outcome.value);
    rows_.exact[i] = outcome.censored ? 0 : 1;
    rows_.weight[i] = static_cast<float>(weight);
    rows_.slope[i] = rows_.curvature[i] = 0;
  }
  void clear_derivatives();

  /// Forms the pairs of `run`, whose count is a multiple of simd::partner_lanes. Adds the
  /// derivatives to both sides, each pair weighted by the product of its weights.
  simd::PairSums pair(const Loss& loss, const simd::PairRun& run) {
    return is_logistic(loss) ? simd::sum_logistic_pairs(rows_, run) : pair_under(loss, run);
  }

  [[nodiscard]] std::span<float> scores() { return rows_.score; }
  [[nodiscard]] std::span<const float> slopes() const { return rows_.slope; }
  [[nodiscard]] std::span<const float> curvatures() const { return rows_.curvature; }

 private:
  simd::PairSums pair_under(const Loss& loss, const simd::PairRun& run);

  simd::PairRows rows_;
};

}  // namespace pairstream
