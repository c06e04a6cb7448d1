#include "pairstream/ranker.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "adapt/model_options.hpp"
#include "adapt/refusals.hpp"
#include "core/checks.hpp"
#include "fields/models.hpp"
#include "models/rank/rank_learner.hpp"
#include "models/rank/served_ranker.hpp"
#include "state/kinds.hpp"

namespace pairstream {

void RankerOptions::validate() const {
  validate_ranges(*this);
  if (loss->kind() != LossKind::likeness) return;
  throw InvalidOptions("a difference of scores cannot learn the " + loss->name() +
                       " loss, which asks how alike two rows are; use a symmetric pair model");
}

struct Ranker::Impl {
  /// The first example decides whether this ranker learns from rows or from pairs.
  void expect(bool explicit_pairs) {
    if (explicit_pairs == learner.explicit_pairs()) return;
    if (learner.summary().learned > 0) refuse_mixed_examples("ranker", explicit_pairs);
    learner = RankLearner(learner.dimension(), learner.options(), explicit_pairs);
  }

  /// The step has no rank yet. Call `learner.advance()` next.
  RankerStep take(Row row, Outcome outcome) {
    if (std::isnan(outcome.value)) return {.score = learner.model().score(row)};
    expect(false);
    return learner.learn(row, outcome);
  }

  /// Runs `learn` on this many examples. Only the moves of the model need a copy to undo them by.
  auto guarded(std::size_t examples, const auto& learn) {
    return all_or_nothing(own_loss && (examples > 1 || learner.about_to_move()), learner, learn);
  }

  RankerStep update(Row row, Outcome outcome, bool counted) {
    return guarded(1, [&] {
      RankerStep step = take(row, outcome);
      step.rank = learner.rank(step.score);
      learner.advance();
      if (counted) learner.count(step.score);
      return step;
    });
  }

  RankerStep learn_pair(Row higher, Row lower) {
    expect(true);
    const RankerStep step = learner.learn_pair(higher, lower);
    learner.advance();
    return step;
  }

  RankLearner learner;
  bool own_loss = is_own(learner.options().loss);
};

Ranker::Ranker(std::size_t dimension, const RankerOptions& options)
    : impl_(std::in_place, Impl{RankLearner(dimension, options, /*explicit_pairs=*/false)}) {}

Ranker ranker_of(RankLearner learner) {
  Ranker ranker(1);
  *detail::Access::impl(ranker) = {std::move(learner)};
  return ranker;
}

bool may_refuse_outcomes(const Ranker& ranker) {
  const auto& impl = *detail::Access::impl(ranker);
  return impl.own_loss || impl.learner.explicit_pairs();
}

RankerStep Ranker::update(Row row, Outcome outcome) {
  check_row(row, dimension());
  check_outcome(outcome.value);
  return impl_->update(row, outcome, /*counted=*/true);
}

RankerStep learn_row(Ranker& ranker, Row row, Outcome outcome) {
  return detail::Access::impl(ranker)->update(row, outcome, /*counted=*/false);
}

void count_score(Ranker& ranker, double score) {
  detail::Access::impl(ranker)->learner.count(score);
}

double steady_score(const Ranker& ranker, double score) {
  return score - detail::Access::impl(ranker)->learner.origin();
}

const RankTable& rank_table(const Ranker& ranker) {
  return detail::Access::impl(ranker)->learner.ranks();
}

std::vector<double> kernel_shares(const Ranker& ranker, Row row, Row base) {
  const ScoreModel& model = detail::Access::impl(ranker)->learner.model();
  return model.support().shares(model.weights(), row, base);
}

Row typical_row(const Ranker& ranker) {
  return detail::Access::impl(ranker)->learner.model().support().scaler().centre();
}

void Ranker::update(Rows rows, std::span<const double> outcomes, std::span<double> scores) {
  check_rows(rows, dimension());
  check_outcomes(outcomes, rows.size());
  if (!scores.empty()) check_count("scores", scores.size(), rows.size());
  impl_->guarded(rows.size(), [&] {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double score = impl_->take(rows[i], outcomes[i]).score;
      impl_->learner.advance();
      impl_->learner.count(score);
      if (!scores.empty()) scores[i] = score;
    }
  });
}

RankerStep Ranker::update_pair(Row higher, Row lower) {
  const double margin = compare(higher, lower);  // It also checks both rows.
  RankerStep step = impl_->guarded(1, [&] { return impl_->learn_pair(higher, lower); });
  step.score = margin;
  return step;
}

void Ranker::update_pair(Rows higher, Rows lower) {
  check_pairs(higher, lower, dimension());
  impl_->guarded(higher.size(), [&] {
    for (std::size_t i = 0; i < higher.size(); ++i) impl_->learn_pair(higher[i], lower[i]);
  });
}

double Ranker::score(Row row) const {
  check_row(row, dimension());
  return impl_->learner.model().score(row);
}

void Ranker::score(Rows rows, std::span<double> scores) const {
  check_rows(rows, dimension());
  check_count("the output", scores.size(), rows.size());
  impl_->learner.model().score(rows, scores);
}

double Ranker::rank(Row row) const { return rank_of_score(score(row)); }

void Ranker::rank(Rows rows, std::span<double> ranks) const {
  score(rows, ranks);
  for (double& value : ranks) value = rank_of_score(value);
}

double Ranker::rank_of_score(double score) const {
  return std::isnan(score) ? missing : impl_->learner.rank(score);
}

double Ranker::compare(Row a, Row b) const { return score(a) - score(b); }

void Ranker::compare(Rows a, Rows b, std::span<double> margins) const {
  check_pairs(a, b, dimension());
  check_count("the output", margins.size(), a.size());
  std::array<double, 256> rivals;
  impl_->learner.model().score(a, margins);
  for (std::size_t first = 0; first < b.size(); first += rivals.size()) {
    const std::size_t count = std::min(rivals.size(), b.size() - first);
    impl_->learner.model().score(b.slice(first, count), rivals);
    for (std::size_t i = 0; i < count; ++i) margins[first + i] -= rivals[i];
  }
}

std::shared_ptr<const Ranker> Ranker::snapshot() const { return std::make_shared<Ranker>(*this); }

void Ranker::change_columns(ColumnMap columns) {
  check_column_map(columns, dimension());
  all_or_nothing(impl_->own_loss, impl_->learner, [&] { impl_->learner.change_columns(columns); });
}

void Ranker::reset() { *this = Ranker(dimension(), options()); }

std::size_t Ranker::dimension() const { return impl_->learner.dimension(); }

const RankerOptions& Ranker::options() const { return impl_->learner.options(); }

RankerSummary Ranker::summary() const { return impl_->learner.summary(); }

Bytes Ranker::save() const { return state::save(*this); }

Ranker Ranker::load(ByteView bytes, const Loss& own) {
  return state::load(bytes, Ranker(1, {.loss = own}));
}

void persist(state::Archive& archive, Ranker& ranker) {
  RankLearner& learner = detail::Access::impl(ranker)->learner;
  std::size_t columns = learner.dimension();
  RankerOptions chosen = learner.options();
  bool explicit_pairs = learner.explicit_pairs();
  archive.field("dimension", columns);
  archive.field("options", chosen);
  archive.field("explicit_pairs", explicit_pairs);
  if (archive.loading())
    *detail::Access::impl(ranker) = {RankLearner(columns, chosen, explicit_pairs)};
  learner.persist(archive);
}

}  // namespace pairstream
