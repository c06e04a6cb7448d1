#include "models/pairs/tracked_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "adapt/line_search.hpp"
#include "pairstream/pair_model.hpp"

namespace pairstream::pairs {
namespace {

/// How far a model may move on one metric, as a share of its own size. A confident model has little
/// curvature, so contrary outcomes would cause very large steps.
constexpr double furthest_share = 1.0 / 3;
/// The cosine between the move and the direction to zero, above which the model has retreated. A
/// move of that size by noise alone has a cosine of at most `furthest_share`.
constexpr double retreat_cosine = 0.45;

}  // namespace

TrackedModel::TrackedModel(Form form, SupportBasis basis)
    : form_(form),
      basis_(std::make_shared<SupportBasis>(std::move(basis))),
      turn_(basis_->whitener()),
      diagonal_(zero_weights(form, basis_->width())),
      weights_(diagonal_),
      start_(diagonal_),
      raw_(diagonal_) {}

TrackedModel::TrackedModel(Form form, std::shared_ptr<const SupportBasis> basis,
                           const Dense& weights, const Metric& metric, double lambda)
    : form_(form),
      basis_(std::move(basis)),
      lambda_(lambda),
      turn_(metric.turn.after(basis_->whitener())),
      diagonal_(metric.diagonal),
      weights_(metric.turn.forward(weights)),
      start_(weights_),
      raw_(turn_.back(weights_)) {}

double TrackedModel::value(Row a, Row b) const {
  constexpr std::size_t widest = max_pair_budget + SupportSet::max_linear;
  alignas(64) std::array<double, 2 * widest> features;
  alignas(64) std::array<double, widest> storage;
  const std::span pulled = std::span(storage).first(raw_.rows());
  basis_->features(std::array{a, b}, features);
  std::ranges::fill(pulled, 0.0);
  simd::add_rows(raw_, features, pulled);
  return simd::dot(pulled, std::span(features).subspan(pulled.size()));
}

void TrackedModel::step(PairBlock& block, const Loss& loss, double share) {
  auto& [gradient, step, weights, raw, start, moves, slopes, spare] = room_;
  block.evaluate(raw_, block.values);
  block.differentiate(loss, Bend::step);
  block.weigh(block.slopes);
  raw.reset(raw_.rows(), raw_.rows());
  block.accumulate(block.slopes, raw);
  turn_.forward(raw, gradient, spare);
  restrict_to(form_, gradient);
  simd::add(gradient, 2 * lambda_ * share, weights_);
  step = gradient;
  simd::multiply_entries(step.values(), diagonal_.values());
  const double descent = simd::dot(gradient, step);
  if (!std::isnormal(descent)) return;

  const auto move_by = [&](double part) {
    weights = weights_;
    simd::add(weights, -part, step);
    turn_.back(weights, raw, spare);
  };
  move_by(1);
  start = block.values;
  slopes = block.slopes;
  block.evaluate(raw, moves);
  simd::add(moves, -1, start);
  // The metric is too small for rows from a region that it was not measured on, so the step may
  // overshoot.
  const double part = step_share(descent, [&](double tried) {
    block.values = start;
    simd::add(block.values, tried, moves);
    block.differentiate(loss, Bend::step);
    block.weigh(block.slopes);
    simd::add(block.slopes, -1, slopes);
    return (tried - 1) * descent + simd::dot(block.slopes, moves);
  });
  if (part != 1) move_by(part);
  std::swap(weights_, weights);
  std::swap(raw_, raw);
}

TrackedModel::Journey TrackedModel::journey() const {
  Journey sums;
  for (std::size_t k = 0; k < start_.values().size(); ++k) {
    const double curvature = 1 / diagonal_.values()[k];
    const double start = start_.values()[k];
    const double move = weights_.values()[k] - start;
    sums.start += curvature * start * start;
    sums.move += curvature * move * move;
    sums.both += curvature * start * move;
  }
  return sums;
}

bool TrackedModel::has_strayed() const {
  const Journey sums = journey();
  return sums.move > furthest_share * furthest_share * sums.start;
}

bool TrackedModel::has_retreated() const {
  const Journey sums = journey();
  return sums.both < -retreat_cosine * std::sqrt(sums.start * sums.move);
}

void TrackedModel::persist(state::Archive& archive) {
  SupportBasis basis = *basis_;
  archive.field("basis", basis);
  archive.require(basis.size() <= max_pair_budget, "a support set must be within its budget");
  if (archive.loading()) *this = TrackedModel(form_, std::move(basis));
  Dense turn = turn_.matrix();
  archive.field("lambda", lambda_);
  archive.field("turn", turn.values());
  archive.field("diagonal", diagonal_.values());
  archive.field("weights", weights_.values());
  archive.field("start", start_.values());
  if (!archive.loading()) return;
  turn_ = Transform(std::move(turn));
  raw_ = turn_.back(weights_);
}

}  // namespace pairstream::pairs
