#include "models/pairs/newton.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "adapt/line_search.hpp"

namespace pairstream::pairs {
namespace {

/// Once steps are this small beside the weights, the true curvature can be trusted.
constexpr double near_minimum = 0.1;
/// Far from the minimum, a rough Newton step is as good as an exact one.
constexpr double roughest_step = 0.1;
/// A gradient this small beside the terms of its sum is rounding error.
constexpr double gradient_rounding = 1e-14;

constexpr std::size_t most_passes_per_step = 200;
/// A metric that solves a step in this few passes is not worth measuring again.
constexpr std::size_t passes_of_good_metric = 3;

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

/// Moves `at` against `step` by a line search, and returns the share of the step that it took.
double descend(Quadratic& at, const Dense& step, Bend bend) {
  const Dense start = at.weights();
  const auto try_share = [&](double share) {
    Dense trial = start;
    simd::add(trial, -share, step);
    at.move_to(std::move(trial), bend);
    return -simd::dot(at.gradient(), step);
  };
  const double share = close_step_share(simd::dot(at.gradient(), step), try_share);
  if (share == 0) at.move_to(start, bend);
  return share;
}

struct Solved {
  Dense solution;
  std::size_t passes;
};

Solved conjugate_gradients(const Quadratic& at, const Metric& metric, const Dense& target,
                           Limits limits) {
  Dense solution = at.risk().zero();
  Dense residual = target;
  Dense direction = metric.solve(residual);
  double left = simd::dot(residual, direction);
  const double enough = limits.tolerance * limits.tolerance * left;
  std::size_t pass = 0;
  for (; pass < limits.iterations && left > enough; ++pass) {
    const Dense bent = at.hessian_times(direction);
    const double curvature = simd::dot(direction, bent);
    // Where a loss is not convex, the solution so far is still a descent direction.
    if (!(curvature > 0)) return {pass == 0 ? direction : solution, pass};
    simd::add(solution, left / curvature, direction);
    simd::add(residual, -left / curvature, bent);
    Dense guided = metric.solve(residual);
    const double before = std::exchange(left, simd::dot(residual, guided));
    simd::add(guided, left / before, direction);
    direction = std::move(guided);
  }
  restrict_to(at.risk().form, solution);
  return {std::move(solution), pass};
}

}  // namespace

Dense solve_hessian(const Quadratic& at, const Metric& metric, const Dense& target, Limits limits) {
  return conjugate_gradients(at, metric, target, limits).solution;
}

void approach_minimum(Quadratic& at, const Metric& metric) {
  constexpr int most_steps = 3;
  constexpr std::size_t most_passes = 3;
  for (int iteration = 0; iteration < most_steps; ++iteration) {
    const Dense step = solve_hessian(at, metric, at.gradient(), {roughest_step, most_passes});
    if (!std::isnormal(simd::norm(step)) || descend(at, step, Bend::step) == 0) return;
    if (simd::norm(step) < near_minimum * simd::norm(at.weights())) return;
  }
}

Progress minimise(const Risk& risk, Dense& weights, Limits limits) {
  Quadratic at(risk, weights, Bend::step);
  Metric metric;
  double last_move = 1;
  std::size_t last_passes = most_passes_per_step;
  for (std::size_t iteration = 0; iteration < limits.iterations; ++iteration) {
    if (!std::isfinite(at.size())) return {false, iteration};
    if (simd::norm(at.gradient()) <= gradient_rounding * at.size()) return {true, iteration};
    const bool near = last_move < near_minimum;
    if (!near && last_passes > passes_of_good_metric) metric = at.metric();
    // Exact enough for the steps to shrink quadratically, and no more than the tolerance needs.
    const double needed = roughest_step * limits.tolerance / (last_move * last_move);
    const double roughness = std::min(roughest_step, std::max(last_move, needed));
    const auto [step, passes] =
        conjugate_gradients(at, metric, at.gradient(), {roughness, most_passes_per_step});
    last_passes = passes;
    last_move = std::min(1.0, simd::norm(step) / simd::norm(weights));
    if (near && last_move <= limits.tolerance) {
      simd::add(weights, -1, step);
      return {true, iteration + 1};
    }
    if (descend(at, step, last_move < near_minimum ? Bend::exact : Bend::step) == 0) {
      return {last_move <= limits.tolerance, iteration + 1};
    }
    weights = at.weights();
  }
  return {false, limits.iterations};
}

}  // namespace pairstream::pairs
