#include "pairs/newton.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "learn/line_search.hpp"

namespace pairstream::pairs {
namespace {

/// Once steps are this small beside the weights, the true curvature can be trusted.
constexpr double near_minimum = 0.1;
/// Far from the minimum, a rough Newton step is as good as an exact one.
constexpr double roughest_step = 0.1;
/// A gradient this small beside the terms of its sum is rounding error.
constexpr double gradient_rounding = 1e-14;

/// As step_share, but it does not stop far short of a sharp bend, where the next step would only
/// overshoot again. The last call of `derivative` is at the share that it returns.
template <class Derivative>
double close_step_share(double descent, Derivative derivative) {
  constexpr int most_bisections = 40;
  double slope = 0;
  double beyond = 0;
  double share = step_share(descent, [&](double tried) {
    slope = derivative(tried);
    if (!(slope <= 0)) beyond = tried;
    return slope;
  });
  double before = share;
  for (int k = 0; k < most_bisections && before > 0 && before < beyond; ++k) {
    if (std::abs(slope) < descent / 2) break;
    share = (before + beyond) / 2;
    slope = derivative(share);
    (slope <= 0 ? before : beyond) = share;
  }
  return share;
}

}  // namespace

Dense solve_hessian(const Risk& risk, const Dense& weights, Bend bend, const Metric& metric,
                    const Dense& target, Limits limits) {
  Dense solution = risk.zero();
  Dense residual = target;
  Dense direction = metric.solve(residual);
  double left = simd::dot(residual, direction);
  const double enough = limits.tolerance * limits.tolerance * left;
  for (std::size_t pass = 0; pass < limits.iterations && left > enough; ++pass) {
    const Dense bent = risk.hessian_times(weights, bend, direction);
    const double curvature = simd::dot(direction, bent);
    // Where a loss is not convex, what has been found so far still leads downhill.
    if (!(curvature > 0)) return pass == 0 ? direction : solution;
    simd::add(solution, left / curvature, direction);
    simd::add(residual, -left / curvature, bent);
    Dense guided = metric.solve(residual);
    const double before = std::exchange(left, simd::dot(residual, guided));
    simd::add(guided, left / before, direction);
    direction = std::move(guided);
  }
  restrict_to(risk.form, solution);
  return solution;
}

Progress minimise(const Risk& risk, Dense& weights, Limits limits, std::size_t passes) {
  Risk::Slope at = risk.slope(weights);
  Metric metric;
  double last_move = 1;
  for (std::size_t iteration = 0; iteration < limits.iterations; ++iteration) {
    if (!std::isfinite(at.size)) return {false, iteration};
    if (simd::norm(at.gradient) <= gradient_rounding * at.size) return {true, iteration};
    const bool near = last_move < near_minimum;
    if (!near) metric = risk.metric(at);
    // Exact enough for the steps to shrink quadratically, and no more than the tolerance needs.
    const double needed = roughest_step * limits.tolerance / (last_move * last_move);
    const double roughness = std::min(roughest_step, std::max(last_move, needed));
    const Dense step = solve_hessian(risk, weights, near ? Bend::exact : Bend::step, metric,
                                     at.gradient, {roughness, passes});
    last_move = std::min(1.0, simd::norm(step) / simd::norm(weights));
    if (near && last_move <= limits.tolerance) {
      simd::add(weights, -1, step);
      return {true, iteration + 1};
    }
    Dense trial;
    const double share = close_step_share(simd::dot(at.gradient, step), [&](double tried) {
      trial = weights;
      simd::add(trial, -tried, step);
      at = risk.slope(trial);
      return -simd::dot(at.gradient, step);
    });
    if (share == 0) return {last_move <= limits.tolerance, iteration + 1};
    weights = std::move(trial);
  }
  return {false, limits.iterations};
}

}  // namespace pairstream::pairs
