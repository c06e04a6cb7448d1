#include "models/exact/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/checks.hpp"
#include "models/exact/weights.hpp"

// A row z moves the fit by -M^-1 T(z), with T(z) = 2 E[L'(z, Z) Phi(z, Z)] + 4 lambda f. Swapping a
// pair changes neither its loss nor its pull, and at the minimiser E[L' Phi] = -2 lambda f.
namespace pairstream::exact {
namespace {

using pairs::Bend;
using pairs::PairBlock;
using pairs::PairSet;
using pairs::Side;

constexpr pairs::Limits all_pairs_solve{1e-12, 2000};
constexpr pairs::Limits sampled_solve{1e-4, 200};
constexpr std::uint64_t every_pair = std::numeric_limits<std::uint64_t>::max();
/// A row's few partners in the fit are too noisy to judge that one row by.
constexpr std::size_t reference_rows = 256;

/// The rows that each row is judged against: all, or a sample in which a rare outcome has its
/// share.
PairSet reference_partners(const Solution& solution) {
  const PairSet& pairs = solution.pairs;
  if (!pairs.sampled()) return pairs;
  Random random(solution.problem->options.seed);
  Sample sample(solution.dimension(), reference_rows);
  for_each_draw(pairs.weights(),
                [&](std::size_t i) { sample.offer(pairs.rows()[i], pairs.outcomes()[i], random); });
  return {pairs.basis(), solution.dimension(), pairs::Examples::of(sample), every_pair, 0};
}

/// Visits each row's pairs with the reference partners, with their slopes worked out.
void visit_pulls(const Solution& solution, const PairSet::Visitor& visitor,
                 const PairSet::RowVisitor& finished = {}) {
  const auto differentiated = [&](PairBlock& block) {
    block.evaluate(solution.model->raw, block.values);
    block.differentiate(solution.solved_loss, Bend::exact);
    block.weigh(block.slopes);
    visitor(block);
  };
  solution.pairs.visit_against(reference_partners(solution), every_pair, solution.problem->form,
                               differentiated, finished);
}

std::vector<double> in_given_order(const Solution& solution, std::span<const double> shuffled) {
  std::vector<double> values(solution.problem->outcomes.size());
  for (std::size_t i = 0; i < shuffled.size(); ++i)
    values[solution.pairs.sources()[i]] = shuffled[i];
  return values;
}

/// The whitened features of the pair that `query` asks about.
Dense query_features(const Solution& solution, const Query& query) {
  const auto features_of = [&](Row row) {
    return solution.pairs.basis()->features(Rows(row, row.size()));
  };
  Side left{features_of(query.a), {}, {}};
  const Side right{query.b ? features_of(*query.b) : solution.mean_features, {}, {}};
  left.clear_labels();
  PairBlock block(solution.problem->form);
  block.match(left, right);
  Dense sum = solution.risk().zero();
  Dense once(1, 1);
  once[0][0] = 1;
  block.accumulate(once, sum);
  return solution.risk().whitened(sum);
}

/// A score is a mean over the rows, so each also has a direct part in it: p_i f(a, x_i).
void add_direct_parts(const Solution& solution, Row a, std::span<double> parts) {
  const Dense features = solution.pairs.basis()->features(Rows(a, a.size()));
  std::vector<double> values(parts.size());
  solution.model->evaluate(solution.pairs.rows(), features, values);
  const double swapped = solution.problem->form == pairs::Form::symmetric ? 1 : -1;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] += solution.pairs.weights()[i] * swapped * values[i];
  }
}

/// Sums each row's gradient T over its pairs, and computes T' M^-1 T with the metric as M^-1.
class PullMeter {
 public:
  PullMeter(const Solution& solution, const pairs::Metric& metric)
      : form_(solution.problem->form),
        turn_(metric.turn.after(solution.pairs.basis()->whitener())),
        diagonal_(metric.diagonal),
        centre_(pairs::zero_weights(form_, diagonal_.columns())) {
    // The metric's turn need not be a rotation, so the penalty's gradient is turned as a gradient.
    simd::add(centre_, 4 * solution.problem->lambda, metric.turn.forward(solution.model->weights));
  }

  void add(const PairBlock& block) {
    if (partners_.rows() == 0) {
      partners_.reset(block.left().size(), diagonal_.columns());
      slopes_.assign(block.left().size(), 0);
    }
    simd::multiply(block.slopes, block.right().features, product_);
    simd::add(partners_, 1, product_);
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      slopes_[i] += std::reduce(block.slopes[i].begin(), block.slopes[i].end());
    }
  }

  /// Writes p^2 T' M^-1 T for the rows that have been added, and starts afresh.
  void measure(const Side& rows, std::span<double> out) {
    const bool difference = form_ == pairs::Form::difference;
    for (std::size_t i = 0; difference && i < rows.size(); ++i) {
      simd::add(partners_[i], -slopes_[i], rows.features[i]);
    }
    const Dense partners = turn_.features(partners_);
    const Dense own = difference ? Dense() : turn_.features(rows.features);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      pull_.reset(centre_.rows(), centre_.columns());
      for (std::size_t k = 0; k < pull_.rows(); ++k) {
        simd::add(pull_[k], difference ? -2 : 2 * own[i][k], partners[i]);
      }
      pairs::restrict_to(form_, pull_);
      simd::add(pull_, rows.weights[i], centre_);
      simd::multiply_entries(pull_.values(), pull_.values());
      out[rows.first + i] = simd::dot(pull_, diagonal_);
    }
    partners_.reset(0, 0);
  }

 private:
  pairs::Form form_;
  pairs::Transform turn_;
  Dense diagonal_;
  Dense centre_;
  Dense partners_;              ///< For each row, its partners' features times their slopes.
  std::vector<double> slopes_;  ///< For each row, the sum of those slopes.
  Dense product_;
  Dense pull_;
};

}  // namespace

Dense solve_precisely(const pairs::Quadratic& at, const Dense& target) {
  return pairs::solve_hessian(at, at.metric(), target,
                              at.risk().pairs.sampled() ? sampled_solve : all_pairs_solve);
}

double Query::value(const Solution& solution) const {
  return b ? detail::Access::make<PairFunction>(solution.model)(a, *b) : solution.score(a);
}

std::vector<double> parts_in(const Solution& solution, const Query& query) {
  check_row(query.a, solution.dimension());
  if (query.b) check_row(*query.b, solution.dimension());
  pairs::Risk risk = solution.risk();
  risk.loss = solution.problem->loss;
  const Dense response = solution.pairs.basis()->whitener().back(solve_precisely(
      {risk, solution.model->weights, risk.loss->smooth() ? Bend::exact : Bend::step},
      query_features(solution, query)));

  const std::span<const double> weights = solution.pairs.weights();
  std::vector<double> parts(weights.size());
  std::vector<double> partners_parts(std::max(weights.size(), reference_rows));
  visit_pulls(solution, [&](PairBlock& block) {
    block.evaluate(response, block.values);
    simd::multiply_entries(block.values.values(), block.slopes.values());
    block.credit(block.values, parts, partners_parts);
  });
  for (double& part : parts) part *= -2;
  if (!query.b) add_direct_parts(solution, query.a, parts);
  // The terms that all rows share are what makes the parts sum to zero.
  const double total = std::reduce(parts.begin(), parts.end());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] -= weights[i] * total;
  return in_given_order(solution, parts);
}

std::vector<double> cook_distances(const Solution& solution) {
  const std::size_t rows = solution.pairs.rows().size();
  PullMeter meter(
      solution,
      pairs::Quadratic(solution.risk(), solution.model->weights, Bend::exact).metric(rows));
  std::vector<double> distances(rows);
  visit_pulls(
      solution, [&](const PairBlock& block) { meter.add(block); },
      [&](const Side& side) { meter.measure(side, distances); });
  for (double& distance : distances) distance *= static_cast<double>(rows) * rows;
  return in_given_order(solution, distances);
}

}  // namespace pairstream::exact
