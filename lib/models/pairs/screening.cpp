#include "models/pairs/screening.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "models/pairs/risk.hpp"

namespace pairstream::pairs {
namespace {

/// The probe's features are a constant, its padding, and from here on the linear ones.
constexpr std::size_t first_linear = simd::lanes;

std::shared_ptr<const Basis> probe_basis(const Scaler& scaler, const Examples& examples) {
  constexpr double flat_gamma = 1e-20;
  Random random(0);
  const Rows rows(examples.rows.front(), scaler.dimension());
  return std::make_shared<SupportBasis>(SupportSet(scaler, {}, flat_gamma, {}, rows, 1, random));
}

/// Entry (a, b) is in proportion to the correlation between the loss's slope at zero and the
/// product of one member's feature a with the other's feature b.
Dense correlations(const Risk& risk) {
  const std::size_t width = risk.pairs.basis()->width();
  Doubles mean(width);
  Doubles scale(width);
  risk.pairs.visit_rows([&](const Side& side) {
    Dense squares = side.features;
    simd::multiply_entries(squares.values(), side.features.values());
    simd::add_rows(side.features, side.weights, mean);
    simd::add_rows(squares, side.weights, scale);
  });
  const double total = mean.front();
  Risk::Pull pull = risk.first_pull();
  for (std::size_t a = 0; a < width && total > 0; ++a) {
    simd::add(pull.gradient[a], -pull.slope * mean[a] / (total * total), mean);
  }
  restrict_to(risk.form, pull.gradient);
  for (double& square : scale) square = square > 0 ? 1 / std::sqrt(square) : 0;
  simd::scale_outer(pull.gradient, 1, scale, scale);
  return pull.gradient;
}

/// The linear features, by their largest correlation.
std::vector<std::size_t> strongest_first(const Dense& whole) {
  std::vector<double> strength(whole.rows());
  for (std::size_t a = 0; a < whole.rows(); ++a) {
    for (std::size_t b = 0; b < whole.rows(); ++b) {
      strength[a] = std::max(strength[a], std::abs(whole[a][b]));
      strength[b] = std::max(strength[b], std::abs(whole[a][b]));
    }
  }
  std::vector<std::size_t> order(whole.rows() - first_linear);
  std::iota(order.begin(), order.end(), first_linear);
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(-strength[k], k); });
  return order;
}

/// Whether two halves of the sample agree, beyond chance, on what these features do on their own.
bool agree_on(std::span<const std::size_t> features, const Dense& early, const Dense& late) {
  constexpr double clear_deviations = 3;
  double sum = 0;
  double squares = 0;
  for (const std::size_t k : features) {
    const double product = early[k][0] * late[k][0];
    sum += product;
    squares += product * product;
  }
  return sum > clear_deviations * std::sqrt(squares);
}

}  // namespace

std::optional<Narrowing> screen_columns(const Scaler& scaler, const Examples& examples, Form form,
                                        const Loss& loss, std::size_t room) {
  const std::size_t linear = std::min(scaler.dimension(), SupportSet::max_linear);
  if (linear <= room) return {};
  const auto basis = probe_basis(scaler, examples);
  const auto correlations_in = [&](bool first_half) {
    const Examples half = examples.where(
        [&](std::size_t i) { return (2 * i < examples.outcomes.size()) == first_half; });
    const PairSet pairs(basis, scaler.dimension(), half, 0, 0);
    return correlations({pairs, form, loss, 0});
  };
  const Dense early = correlations_in(true);
  const Dense late = correlations_in(false);
  Dense whole = early;
  simd::add(whole, 1, late);

  const std::vector<std::size_t> order = strongest_first(whole);
  Narrowing narrowing{{}, simd::Floats(simd::padded(linear))};
  for (const std::size_t k : std::span(order).first(room - 1))
    narrowing.kept.push_back(k - first_linear);
  const auto others = std::span(order).subspan(room - 1);
  if (!agree_on(others, early, late)) {
    narrowing.pool[others.front() - first_linear] = 1;
    return narrowing;
  }
  double squares = 0;
  for (const std::size_t k : others) squares += whole[k][0] * whole[k][0];
  for (const std::size_t k : others) {
    narrowing.pool[k - first_linear] = static_cast<float>(whole[k][0] / std::sqrt(squares));
  }
  return narrowing;
}

}  // namespace pairstream::pairs
