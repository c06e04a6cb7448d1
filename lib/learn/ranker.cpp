#include "pairstream/ranker.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/checks.hpp"
#include "learn/choices.hpp"
#include "learn/learner.hpp"

namespace pairstream {
namespace {

constexpr std::string_view ranker_kind = "ranker";

}  // namespace

void RankerOptions::validate() const {
  validate_ranges(*this);
  if (loss->kind() != LossKind::likeness) return;
  throw InvalidOptions("a difference of scores cannot learn the " + loss->name() +
                       " loss, which asks how alike two rows are; use a symmetric pair model");
}

void persist(state::Archive& archive, RankerOptions& options) {
  archive.field("budget", options.budget);
  archive.field("gamma", options.gamma);
  archive.field("regularization", options.regularization);
  archive.field("regularization_decay", options.regularization_decay);
  archive.field("scaling", options.scaling);
  archive.field("half_life", options.half_life);
  archive.field("kernel", options.kernel);
  std::string loss = options.loss->name();
  archive.field("loss", loss);
  try {
    if (loss != options.loss->name()) options.loss = Loss::named(loss);
  } catch (const InvalidOptions&) {
    archive.require(false, "its loss, '" + loss + "', is not built in, so pass it to load()");
  }
  archive.field("seed", options.seed);
}

struct Ranker::Impl {
  Impl(std::size_t columns, const RankerOptions& chosen)
      : dimension(columns), options(validated(columns, chosen)), learner(columns, chosen, false) {}

  /// The first example decides whether this ranker learns from rows or from pairs.
  void expect(bool explicit_pairs) {
    if (explicit_pairs == learner.explicit_pairs()) return;
    if (learner.summary().learned > 0) refuse_mixed_examples("ranker", explicit_pairs);
    learner = Learner(dimension, options, explicit_pairs);
  }

  RankerStep update(Row row, Outcome outcome) {
    const bool labelled = !std::isnan(outcome.value);
    if (labelled) expect(false);
    RankerStep step =
        labelled ? learner.learn(row, outcome) : RankerStep{learner.model().score(row)};
    step.rank = learner.model().rank(step.score);
    if (labelled) learner.advance();
    return step;
  }

  RankerStep update_pair(Row higher, Row lower) {
    expect(true);
    pair.resize(2 * dimension);
    std::ranges::copy(lower, std::ranges::copy(higher, pair.begin()).out);
    RankerStep step = learner.learn_pair(pair);
    step.score = compare(higher, lower);
    learner.advance();
    return step;
  }

  [[nodiscard]] double compare(Row a, Row b) const {
    return learner.model().score(a) - learner.model().score(b);
  }

  void persist(state::Archive& archive) {
    bool explicit_pairs = learner.explicit_pairs();
    archive.field("explicit_pairs", explicit_pairs);
    expect(explicit_pairs);
    learner.persist(archive);
  }

  std::size_t dimension;
  RankerOptions options;
  Learner learner;
  std::vector<double> pair = std::vector<double>(2 * dimension);
};

Ranker::Ranker(std::size_t dimension, const RankerOptions& options)
    : impl_(std::in_place, dimension, options) {}

Ranker::Ranker(const Learner& learner)
    : Ranker(learner.model().support().scaler().dimension(), learner.options()) {
  impl_->learner = learner;
}

RankerStep Ranker::update(Row row, Outcome outcome) {
  check_row(row, impl_->dimension);
  check_outcome(outcome.value);
  return impl_->update(row, outcome);
}

void Ranker::update(Rows rows, std::span<const double> outcomes, std::span<double> scores) {
  check_rows(rows, impl_->dimension);
  check_outcomes(outcomes, rows.size());
  if (!scores.empty()) check_count("scores", scores.size(), rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double score = impl_->update(rows[i], outcomes[i]).score;
    if (!scores.empty()) scores[i] = score;
  }
}

RankerStep Ranker::update_pair(Row higher, Row lower) {
  check_row(higher, impl_->dimension);
  check_row(lower, impl_->dimension);
  return impl_->update_pair(higher, lower);
}

void Ranker::update_pair(Rows higher, Rows lower) {
  check_pairs(higher, lower, impl_->dimension);
  for (std::size_t i = 0; i < higher.size(); ++i) impl_->update_pair(higher[i], lower[i]);
}

double Ranker::score(Row row) const {
  check_row(row, impl_->dimension);
  return impl_->learner.model().score(row);
}

void Ranker::score(Rows rows, std::span<double> scores) const {
  check_rows(rows, impl_->dimension);
  check_count("the output", scores.size(), rows.size());
  impl_->learner.model().score(rows, scores);
}

double Ranker::rank(Row row) const { return rank_of_score(score(row)); }

void Ranker::rank(Rows rows, std::span<double> ranks) const {
  score(rows, ranks);
  for (double& value : ranks) value = rank_of_score(value);
}

double Ranker::rank_of_score(double score) const {
  return std::isnan(score) ? missing : impl_->learner.model().rank(score);
}

double Ranker::compare(Row a, Row b) const { return score(a) - score(b); }

void Ranker::compare(Rows a, Rows b, std::span<double> margins) const {
  check_pairs(a, b, impl_->dimension);
  check_count("the output", margins.size(), a.size());
  for (std::size_t i = 0; i < a.size(); ++i) margins[i] = impl_->compare(a[i], b[i]);
}

std::shared_ptr<const Ranker> Ranker::snapshot() const { return std::make_shared<Ranker>(*this); }

void Ranker::change_columns(ColumnMap columns) {
  check_column_map(columns, impl_->dimension);
  if (auto& scaling = impl_->options.scaling) scaling = rearranged(*scaling, columns);
  impl_->dimension = columns.size();
  impl_->learner.change_columns(columns, impl_->options);
}

void Ranker::reset() { *this = Ranker(impl_->dimension, impl_->options); }

std::size_t Ranker::dimension() const { return impl_->dimension; }

const RankerOptions& Ranker::options() const { return impl_->options; }

RankerSummary Ranker::summary() const { return impl_->learner.summary(); }

Bytes Ranker::save() const { return state::save(ranker_kind, *this); }

Ranker Ranker::load(ByteView bytes, const Loss& own) {
  return state::load(ranker_kind, bytes, Ranker(1, {.loss = own}));
}

void Ranker::persist(state::Archive& archive) { archive.configured(impl_); }

}  // namespace pairstream
