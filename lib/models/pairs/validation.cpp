#include "models/pairs/validation.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace pairstream::pairs {

std::vector<double> held_out_errors(const std::shared_ptr<const Basis>& basis,
                                    std::size_t dimension, const Examples& examples,
                                    std::span<const std::size_t> edges, Form form, const Loss& loss,
                                    std::span<const double> ridges) {
  const std::size_t folds = edges.size() - 1;
  const auto pairs_of = [&](std::size_t f, bool inside) {
    const Examples part = examples.where(
        [&](std::size_t i) { return (i >= edges[f] && i < edges[f + 1]) == inside; });
    return PairSet(basis, dimension, part, rebuild_pairs / 2, f);
  };
  std::vector<Dense> moments;
  std::vector<Dense> pulls;
  std::vector<double> sizes;
  double variance = 0;
  for (std::size_t f = 0; f < folds; ++f) {
    const PairSet held = pairs_of(f, true);
    const Risk risk{held, form, loss, 0};
    const Risk::Pull pull = risk.first_pull();
    pulls.push_back(risk.whitened(pull.gradient));
    sizes.push_back(
        std::reduce(examples.weights.begin() + edges[f], examples.weights.begin() + edges[f + 1]));
    variance += pull.squared_slope;
    moments.push_back(second_moment(held, held.weights(), false, held.rows().size()));
  }

  const auto pull_without = [&](std::size_t f) {
    // Rows' pulls do not add up over folds, since most of their pairs join one fold to another.
    if (examples.rows.empty() || examples.rows.front().size() == dimension) {
      const PairSet learned = pairs_of(f, false);
      const Risk risk{learned, form, loss, 0};
      return risk.whitened(risk.first_pull().gradient);
    }
    Dense pull = zero_weights(form, basis->width());
    const double total = std::reduce(sizes.begin(), sizes.end()) - sizes[f];
    for (std::size_t other = 0; other < folds && total > 0; ++other) {
      if (other != f) simd::add(pull, sizes[other] / total, pulls[other]);
    }
    return pull;
  };

  std::vector<double> agreement(ridges.size());
  std::vector<double> size(ridges.size());
  for (std::size_t f = 0; f < folds; ++f) {
    Dense moment(basis->width(), basis->width());
    for (std::size_t other = 0; other < folds; ++other) {
      if (other != f) simd::add(moment, 1 / static_cast<double>(folds - 1), moments[other]);
    }
    Spectrum parts = spectrum(moment);
    const Transform turn(std::move(parts.vectors));
    const Dense pull = turn.forward(pull_without(f));
    const Dense held_pull = turn.forward(pulls[f]);
    const Transform held_moment(turn.forward(moments[f]));
    for (std::size_t r = 0; r < ridges.size(); ++r) {
      Dense step = kronecker_inverse(parts.values, 1, ridges[r]);
      simd::multiply_entries(step.values(), pull.values());
      agreement[r] += simd::dot(step, held_pull);
      size[r] += simd::dot(step, held_moment.forward(step));
    }
  }
  std::vector<double> errors;
  for (std::size_t r = 0; r < ridges.size(); ++r) {
    const double explained = agreement[r] / size[r] * agreement[r] / variance;
    errors.push_back(agreement[r] > 0 && std::isfinite(explained) ? 1 - explained : 1);
  }
  return errors;
}

bool contradicts(const Quadratic& at, const Metric& metric, const Examples& examples) {
  constexpr double clear_ratio = 4;
  const Risk& risk = at.risk();
  const auto half_gradient = [&](std::size_t parity) {
    const PairSet half(risk.pairs.basis(), risk.pairs.rows().width(),
                       examples.where([&](std::size_t i) { return i % 2 == parity; }),
                       rebuild_pairs / 2, 0);
    return Quadratic({half, risk.form, risk.loss, risk.lambda}, at.weights(), Bend::step)
        .gradient();
  };
  const Dense odd = half_gradient(1);
  Dense sum = half_gradient(0);
  Dense gap = sum;
  simd::add(sum, 1, odd);
  simd::add(gap, -1, odd);
  return simd::dot(sum, metric.solve(sum)) > clear_ratio * simd::dot(gap, metric.solve(gap));
}

}  // namespace pairstream::pairs
