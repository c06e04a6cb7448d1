#include "models/rank/batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "adapt/examples.hpp"
#include "adapt/line_search.hpp"

namespace pairstream {
namespace {

constexpr std::size_t batch_entries = Batch::partners + Batch::max_examples;

/// A step that moves no score by more than this share of their range cannot overshoot by much.
constexpr double harmless_move = 0.01;

/// The largest value less the smallest.
float range_of(std::span<const float> values) {
  // Several running extremes, so that no comparison waits for the one before it.
  constexpr std::size_t ways = 8;
  std::array<float, ways> least;
  least.fill(values.back());
  std::array<float, ways> most = least;
  for (std::size_t next = 0; next < values.size(); next += ways) {
    const std::span some = values.subspan(std::min(next, values.size() - ways));
    for (std::size_t k = 0; k < ways; ++k) {
      least[k] = std::min(least[k], some[k]);
      most[k] = std::max(most[k], some[k]);
    }
  }
  return std::ranges::max(most) - std::ranges::min(least);
}

}  // namespace

Batch::Batch(std::size_t example_width)
    : width_(example_width),
      examples_(max_examples * example_width),
      outcomes_(max_examples),
      censored_(max_examples),
      table_(batch_entries) {}

void Batch::open(const ScoreModel& model, const PairwiseAdaptation& loop) {
  // Steps of the golden ratio use every part of the sample more evenly than random ones would.
  partner_phase_ += std::numbers::phi;
  partner_phase_ -= std::floor(partner_phase_);
  draw_partners(model, loop);
}

void Batch::draw_partners(const ScoreModel& model, const PairwiseAdaptation& loop) {
  const SupportSet& support = model.support();
  const Sample& sample = loop.sample();
  size_ = 0;
  explicit_pairs_ = loop.explicit_pairs();
  if (features_.columns() != support.width()) {
    features_.reset(batch_entries, support.width());
  }
  const std::size_t count = explicit_pairs_ ? 0 : std::min(partners, sample.size());
  std::array<Row, partners> rows;
  for (std::size_t j = 0; j < count; ++j) {
    const auto [i, share] = loop.partner(j, count, partner_phase_);
    rows[j] = sample.row(i);
    table_.set(j, 0, sample.outcome(i), share);
  }
  support.features(std::span(rows).first(count), features_.values());
  for (std::size_t j = count; j < partners; ++j) {
    std::ranges::fill(features_[j], 0.F);
    table_.set(j, 0, 0.0, explicit_pairs_ && j == 0 ? 1 : 0);
  }
  for (std::size_t j = 0; j < partners; ++j) {
    table_.scores()[j] = static_cast<float>(model.score(features_[j]));
  }
}

simd::PairSums Batch::pair(const Loss& loss, std::size_t i) {
  return table_.pair(loss, {partners + i, 0, explicit_pairs_ ? simd::partner_lanes : partners});
}

RankerStep Batch::add(const ScoreModel& model, const Curvature& curvature, const Loss& loss,
                      Row example, Outcome outcome) {
  const std::size_t i = size_;
  std::ranges::copy(example, &examples_[i * width_]);
  outcomes_[i] = outcome.value;
  censored_[i] = outcome.censored;
  const std::span<float> features = features_[partners + i];
  example_features(model.support(), example, features);

  RankerStep step;
  step.score = model.score(features);
  table_.set(partners + i, step.score, outcome, 1);
  const simd::PairSums sums = pair(loss, i);
  const double leverage = curvature.leverage(features);
  ++size_;  // Only now, since a user's loss may throw.
  const double pull = pair_multiple() * sums.slope;
  step.influence = pull * pull * leverage;
  step.pair_share = sums.ordered;
  if (sums.ordered > 0) step.concordance = 0.5 + 0.5 * sums.agreement / sums.ordered;
  return step;
}

void Batch::close(ScoreModel& model, const Curvature& curvature, const Loss& loss,
                  double stream_weight) {
  const std::size_t entries = partners + size_;
  const simd::Block features = features_.block(0, entries);
  const double rate = pair_multiple() / stream_weight;
  std::array<float, batch_entries> slopes;
  for (std::size_t i = 0; i < entries; ++i) slopes[i] = rate * table_.slopes()[i];

  alignas(64) std::array<float, SupportSet::max_width> storage;
  const std::span step = std::span(storage).first(features.columns);
  std::ranges::fill(step, 0.F);
  simd::add_rows(features, slopes, step);
  curvature.add_penalty(model.weights(), rate * static_cast<double>(size_), step);
  const double descent = curvature.solve(step);
  if (!std::isnormal(descent)) return;

  std::array<float, batch_entries> moves;
  simd::dot_rows(features, step, moves);
  if (range_of(std::span(moves).first(entries)) <
      harmless_move * range_of(table_.scores().first(entries))) {
    model.move(step, -1);
    return;
  }
  std::array<float, batch_entries> scores;
  std::ranges::copy(table_.scores().first(entries), scores.begin());

  // M is too small for rows from a region that it was not measured on, so the step may overshoot.
  const double share = step_share(descent, [&](double tried) {
    table_.clear_derivatives();
    for (std::size_t i = 0; i < entries; ++i) table_.scores()[i] = scores[i] - tried * moves[i];
    for (std::size_t i = 0; i < size_; ++i) pair(loss, i);
    double slope = (tried - 1) * descent;
    for (std::size_t i = 0; i < entries; ++i) {
      slope += (slopes[i] - rate * table_.slopes()[i]) * moves[i];
    }
    return slope;
  });
  model.move(step, -share);
}

void Batch::persist(state::Archive& archive) {
  archive.field("partner_phase", partner_phase_);
  archive.field("size", size_);
  archive.require(size_ < max_examples && partner_phase_ >= 0 && partner_phase_ < 1,
                  "a batch must be within its capacity");
  archive.field("examples", std::span(examples_).first(size_ * width_));
  archive.field("outcomes", std::span(outcomes_).first(size_));
  archive.field("censored", std::span(censored_).first(size_));
  archive.require(std::ranges::all_of(outcomes_, [](double y) { return std::isfinite(y); }),
                  "outcomes must be finite");
}

void Batch::replay(const ScoreModel& model, const Curvature& curvature,
                   const PairwiseAdaptation& loop) {
  const Batch saved = *this;
  draw_partners(model, loop);
  for (std::size_t i = 0; i < saved.size(); ++i) {
    add(model, curvature, loop.loss(), saved.example(i), saved.outcome(i));
  }
}

}  // namespace pairstream
