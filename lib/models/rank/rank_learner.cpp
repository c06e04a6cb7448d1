#include "models/rank/rank_learner.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "adapt/least_squares.hpp"
#include "adapt/model_options.hpp"
#include "adapt/relevance.hpp"
#include "core/remap.hpp"

namespace pairstream {

RankLearner::RankLearner(std::size_t dimension, const RankerOptions& options, bool explicit_pairs)
    : loop_(dimension, validated(dimension, options), explicit_pairs),
      model_(dimension, options.kernel),
      curvature_(model_.support()),
      batch_(loop_.sample().rows().width()) {
  batch_.open(model_, loop_);
}

RankerStep RankLearner::learn(Row example, Outcome outcome) {
  const RankerStep step = batch_.add(model_, curvature_, loss(), example, outcome);
  loop_.schedule.count(step.pair_share);
  return step;
}

RankerStep RankLearner::learn_pair(Row higher, Row lower) {
  // Half are stored the other way round, so that they form two balanced classes.
  Random advanced = loop_.random;
  const bool swapped = advanced.below(2) != 0;
  if (swapped) std::swap(higher, lower);
  pair_.assign(higher.begin(), higher.end());
  pair_.insert(pair_.end(), lower.begin(), lower.end());
  const RankerStep step = learn(pair_, swapped ? -1.0 : 1.0);
  loop_.random = advanced;
  return step;
}

bool RankLearner::about_to_move() const {
  return loop_.batch_is_full(batch_.size() + 1, Batch::max_examples);
}

void RankLearner::advance() {
  if (batch_.size() == 0 || !loop_.batch_is_full(batch_.size(), Batch::max_examples)) return;
  loop_.look_at(model_.support().scaler(), batch_.example(loop_.random.below(batch_.size())));
  close_batch();
  if (loop_.schedule.rebuild_due()) {
    rebuild(inherit());
  } else if (loop_.schedule.calibration_due(loop_.sample().total())) {
    const double old_mean = model_.mean_score();
    model_.calibrate(loop_.sample());
    origin_ += old_mean - model_.mean_score();
    ranks_.shift(old_mean - model_.mean_score());
    loop_.schedule.calibrated();
  }
  batch_.open(model_, loop_);
}

void RankLearner::close_batch() {
  loop_.advance(
      batch_.size(), [&](double weight) { batch_.close(model_, curvature_, loss(), weight); },
      [&](std::size_t i) { return std::pair(batch_.example(i), batch_.outcome(i)); });
}

RankLearner::Inheritance RankLearner::inherit() const {
  const Rows rows = loop_.single_rows();
  Inheritance old{Standing(loop_.sample()), simd::Floats(loop_.sample().size()),
                  std::vector<float>(dimension(), 1)};
  std::vector<double> scores(rows.size());
  model_.score(rows, scores);
  for (std::size_t i = 0; i < old.scores.size(); ++i) {
    old.scores[i] =
        static_cast<float>(explicit_pairs() ? scores[2 * i] - scores[2 * i + 1] : scores[i]);
  }
  if (loop_.weighs_columns()) {
    const SupportSet& support = model_.support();
    old.stretch = relevance(support.scaler(), support.sensitivity(model_.weights(), rows),
                            loop_.evidence(old.standing));
  }
  return old;
}

SampleRisk RankLearner::risk_on(const SupportSet& support, const simd::Matrix& whitener) {
  const Sample& sample = loop_.sample();
  return {sample, explicit_pairs(),
          simd::times_lower_transposed(example_features(support, sample.rows()), whitener), loss(),
          loop_.random};
}

void RankLearner::rebuild(const Inheritance& old) {
  const double evidence = loop_.evidence(old.standing);
  const bool tunes = loop_.begin_rebuild(evidence, old.standing.pair_share > 0);
  if (evidence == 0) {
    curvature_ = Curvature(model_.support());  // With no pair to learn from, it takes no steps.
    return;
  }
  const Adaptation::Tuner tuner = [&](Tuning present, bool free_locality, const auto& support_for) {
    return tune(present, free_locality, loop_.sample(), old.standing, support_for);
  };
  const Rows rows = loop_.single_rows();
  SupportSet support =
      loop_.choose_support(loop_.choose_scaler(rows), old.stretch, rows, tunes ? tuner : nullptr);
  loop_.size_loss();
  const simd::Matrix whitener = support.radial_whitener();
  SampleRisk risk = risk_on(support, whitener);
  const double stiffness = risk.stiffness();
  const double lambda = loop_.choose_lambda(stiffness, evidence);
  simd::Floats weights;
  SampleRisk::Hessian hessian = [&] {
    if (loop_.holds(evidence)) return risk.minimise_from(old.scores, weights, lambda);
    // Half the model's own ridge. With much less, the new function meets the old one at the
    // sample's rows but swings wildly beyond them.
    weights = project(risk.features(), old.scores, stiffness > 0 ? lambda / stiffness : 1);
    return risk.hessian(weights, lambda);
  }();
  install(std::move(support), whitener, weights, std::move(hessian), lambda);
  if (!explicit_pairs()) carry_ranks_over(old.scores, risk.scores(weights));
}

void RankLearner::carry_ranks_over(std::span<const float> old_scores,
                                   std::span<const float> uncentred_scores) {
  std::vector<double> scores(uncentred_scores.begin(), uncentred_scores.end());
  for (double& score : scores) score -= model_.mean_score();
  const double change = std::accumulate(scores.begin(), scores.end(), 0.0) -
                        std::accumulate(old_scores.begin(), old_scores.end(), 0.0);
  if (std::isfinite(change)) origin_ += change / static_cast<double>(scores.size());
  ranks_.carry_over({old_scores.begin(), old_scores.end()}, std::move(scores));
}

void RankLearner::install(SupportSet support, const simd::Matrix& radial_whitener,
                          std::span<const float> weights, SampleRisk::Hessian hessian,
                          double lambda) {
  auto& [factor, centre] = hessian;
  simd::Matrix whitener = simd::padded_with_identity(radial_whitener, support.width());
  simd::Floats raw_weights(support.width());
  simd::add_rows(whitener, weights, raw_weights);
  factor.whiten(centre);
  curvature_ = Curvature(support, lambda, factor.whiten(std::move(whitener)), std::move(centre));
  model_ = ScoreModel(std::move(support), raw_weights);
  model_.calibrate(loop_.sample());
}

void RankLearner::settle() {
  close_batch();
  rebuild(inherit());
  batch_.open(model_, loop_);
}

void RankLearner::adopt(std::span<const float> weights) {
  const double lambda = curvature_.lambda();
  const simd::Matrix whitener = model_.support().radial_whitener();
  install(model_.support(), whitener, weights,
          risk_on(model_.support(), whitener).hessian(weights, lambda), lambda);
  ranks_ = {};
  batch_.open(model_, loop_);
}

void RankLearner::change_columns(ColumnMap columns) {
  if (const auto& scaling = options().scaling) std::ignore = rearranged(*scaling, columns);
  close_batch();
  Inheritance old = inherit();
  remap(old.stretch, columns, 1.F);
  loop_.change_columns(columns);
  model_ = ScoreModel(dimension(), options().kernel);
  batch_ = Batch(loop_.sample().rows().width());
  rebuild(old);
  batch_.open(model_, loop_);
}

RankerSummary RankLearner::summary() const {
  const SupportSet& support = model_.support();
  return {loop_.schedule.rows(), support.size(), loop_.schedule.rebuilds(), support.gamma(),
          curvature_.lambda()};
}

void RankLearner::persist(state::Archive& archive) {
  archive.contents(loop_);
  archive.field("model", model_);
  archive.group("curvature", [&] { curvature_.persist(archive, model_.support()); });
  archive.field("batch", batch_);
  archive.field("ranks", ranks_);
  archive.field("origin", origin_);
  if (archive.loading()) batch_.replay(model_, curvature_, loop_);
}

}  // namespace pairstream
