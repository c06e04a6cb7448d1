#pragma once

#include "adapt/pairwise_adaptation.hpp"
#include "models/rank/batch.hpp"
#include "models/rank/curvature.hpp"
#include "models/rank/rank_table.hpp"
#include "models/rank/sample_risk.hpp"
#include "models/rank/score_model.hpp"
#include "pairstream/ranker.hpp"

namespace pairstream {

/// The online algorithm behind Ranker. It takes examples (see examples.hpp) that have been checked.
///
/// Between rebuilds, each batch of examples moves the model by its influence function. A rebuild
/// chooses units, smoothness and support set afresh from the sample, carries the model over to
/// them, and measures the curvature that the following steps use.
class RankLearner {  // NOLINT(clang-analyzer-optin.performance.Padding)
 public:
  /// Throws InvalidOptions for a bad option.
  RankLearner(std::size_t dimension, const RankerOptions& options, bool explicit_pairs);

  /// The step's `rank` is left to the caller.
  RankerStep learn(Row example, Outcome outcome);
  /// The caller also sets the step's `score`.
  RankerStep learn_pair(Row higher, Row lower);
  /// Moves the model, if the examples so far make a batch.
  void advance();
  /// Whether the next example will complete a batch.
  [[nodiscard]] bool about_to_move() const;
  /// Rebuilds now, so that every choice reflects all the examples so far.
  void settle();
  /// Replaces a settled model by the one with these weights on its whitened features.
  void adopt(std::span<const float> weights);
  void change_columns(ColumnMap columns);

  /// Counts a row's score, labelled or not, towards the ranks.
  void count(double score) {
    if (model_.support().size() > 0) ranks_.count(score);
  }
  /// Among the scores counted, or among the rows learned while those are too few.
  [[nodiscard]] double rank(double score) const {
    return ranks_.ready() ? ranks_.rank(score) : model_.rank(score);
  }

  /// What all the new estimates of the stream's mean have added to the scores.
  [[nodiscard]] double origin() const { return origin_; }
  [[nodiscard]] const RankTable& ranks() const { return ranks_; }
  [[nodiscard]] const ScoreModel& model() const { return model_; }
  [[nodiscard]] std::size_t dimension() const { return loop_.dimension(); }
  [[nodiscard]] const RankerOptions& options() const { return loop_.options(); }
  [[nodiscard]] const Loss& loss() const { return loop_.loss(); }
  [[nodiscard]] bool explicit_pairs() const { return loop_.explicit_pairs(); }
  [[nodiscard]] RankerSummary summary() const;

  void persist(state::Archive& archive);

 private:
  /// What a rebuild takes over from the sample and the model so far.
  struct Inheritance {
    Standing standing;
    simd::Floats scores;         ///< Per example.
    std::vector<float> stretch;  ///< Per column.
  };

  void close_batch();
  [[nodiscard]] Inheritance inherit() const;
  void rebuild(const Inheritance& old);
  void carry_ranks_over(std::span<const float> old_scores, std::span<const float> uncentred_scores);
  [[nodiscard]] SampleRisk risk_on(const SupportSet& support, const simd::Matrix& whitener);
  /// Makes the model that has these weights on the whitened features, and its curvature.
  void install(SupportSet support, const simd::Matrix& radial_whitener,
               std::span<const float> weights, SampleRisk::Hessian hessian, double lambda);

  PairwiseAdaptation loop_;
  ScoreModel model_;
  Curvature curvature_;
  Batch batch_;
  RankTable ranks_;
  double origin_ = 0;
  std::vector<double> pair_;  ///< Room to lay a pair end to end.
};

[[nodiscard]] Ranker ranker_of(RankLearner learner);

}  // namespace pairstream
