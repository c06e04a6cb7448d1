#include "models/pairs/metric.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace pairstream::pairs {
namespace {

constexpr std::size_t moment_band = 64;

}  // namespace

Dense second_moment(const PairSet& pairs, std::span<const double> weights, bool centred,
                    std::size_t most) {
  const Basis& basis = *pairs.basis();
  const std::size_t width = basis.width();
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Dense moment(width, width);
  if (!std::isnormal(total)) return moment;

  // A row that is lighter than this is drawn in proportion, and then weighs this much.
  const double lightest = weights.size() > most ? 1 / static_cast<double>(most) : 0;
  std::vector<std::size_t> drawn;
  std::vector<double> shares;
  double credit = 0.5;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double share = weights[i] / total;
    if (!(share > 0)) continue;
    credit += share / std::max(share, lightest);
    if (credit < 1) continue;
    credit -= 1;
    drawn.push_back(i);
    shares.push_back(std::max(share, lightest));
  }

  const double drawn_total = std::accumulate(shares.begin(), shares.end(), 0.0);
  Dense mean(1, width);
  Dense features;
  Doubles roots;
  const Doubles ones(width, 1);
  for (std::size_t first = 0; first < shares.size(); first += moment_band) {
    const std::size_t count = std::min(moment_band, shares.size() - first);
    pairs.features(std::span(drawn).subspan(first, count), features);
    roots.resize(count);
    for (std::size_t i = 0; i < count; ++i) roots[i] = std::sqrt(shares[first + i] / drawn_total);
    simd::scale_outer(features, 1, roots, ones);
    simd::add_rows(features, roots, mean[0]);
    simd::add_transposed_product(features, features, moment, simd::Part::upper);
  }
  simd::mirror_upper(moment);
  for (std::size_t k = 0; centred && k < width; ++k) simd::add(moment[k], -mean[0][k], mean[0]);
  return basis.whitener().forward(moment);
}

Dense kronecker_inverse(std::span<const double> values, double curvature, double ridge) {
  Dense inverse(values.size(), values.size());
  for (std::size_t a = 0; a < values.size(); ++a) {
    std::ranges::transform(values, inverse[a].begin(),
                           [&](double b) { return 1 / (curvature * values[a] * b + ridge); });
  }
  return inverse;
}

Metric::Metric(Form form, const PairSet& pairs, std::span<const double> curvatures, double lambda,
               std::size_t most_rows) {
  const bool difference = form == Form::difference;
  const Dense moment = second_moment(pairs, curvatures, difference, most_rows);
  const double total = std::accumulate(curvatures.begin(), curvatures.end(), 0.0);
  if (difference) {
    const double scale = std::max(total, lambda);
    turn = Transform(inverse_root(moment, 2 * lambda / scale));
    diagonal.reset(1, moment.columns());
    std::ranges::fill(diagonal.values(), 1 / scale);
    return;
  }
  Spectrum parts = spectrum(moment);
  turn = Transform(std::move(parts.vectors));
  diagonal = kronecker_inverse(parts.values, total / 2, 2 * lambda);
}

Dense Metric::solve(const Dense& gradient) const {
  Dense turned = turn.forward(gradient);
  simd::multiply_entries(turned.values(), diagonal.values());
  return turn.back(turned);
}

}  // namespace pairstream::pairs
