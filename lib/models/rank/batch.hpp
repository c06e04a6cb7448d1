#pragma once

#include <cstdint>
#include <vector>

#include "adapt/pairwise_adaptation.hpp"
#include "models/rank/curvature.hpp"
#include "models/rank/pair_table.hpp"
#include "models/rank/score_model.hpp"
#include "pairstream/ranker.hpp"

namespace pairstream {

/// The examples that have arrived since the model last moved, and the partners that they share.
///
/// Each example is scored and paired as it arrives. Their gradients are summed and multiplied by
/// M^-1 together, so the only O(m^2) work is done once a batch.
class Batch {
 public:
  static constexpr std::size_t partners = 32;
  static constexpr std::size_t max_examples = 64;

  explicit Batch(std::size_t example_width);

  /// Empties the batch and draws partners from the loop's sample, which must not change until it is
  /// closed.
  void open(const ScoreModel& model, const PairwiseAdaptation& loop);
  RankerStep add(const ScoreModel& model, const Curvature& curvature, const Loss& loss, Row example,
                 Outcome outcome);
  /// Moves `model` by the examples' influence on the minimiser of a stream of `stream_weight` rows.
  void close(ScoreModel& model, const Curvature& curvature, const Loss& loss, double stream_weight);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Row example(std::size_t i) const { return {&examples_[i * width_], width_}; }
  [[nodiscard]] Outcome outcome(std::size_t i) const {
    return censored_[i] != 0 ? Outcome::at_most(outcomes_[i]) : outcomes_[i];
  }

  /// Only the examples are saved. After loading, `replay` works the rest out from them.
  void persist(state::Archive& archive);
  void replay(const ScoreModel& model, const Curvature& curvature, const PairwiseAdaptation& loop);

 private:
  void draw_partners(const ScoreModel& model, const PairwiseAdaptation& loop);
  simd::PairSums pair(const Loss& loss, std::size_t i);
  /// How many of a stream's pairs a new example adds, relative to its share of the stream.
  [[nodiscard]] double pair_multiple() const { return explicit_pairs_ ? 1 : 2; }

  std::size_t width_;
  bool explicit_pairs_ = false;
  double partner_phase_ = 0;
  std::size_t size_ = 0;
  std::vector<double> examples_;
  std::vector<double> outcomes_;
  std::vector<std::uint8_t> censored_;
  /// The partners come first in both, then the examples.
  simd::Matrix features_;
  PairTable table_;
};

}  // namespace pairstream
