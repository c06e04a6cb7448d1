#pragma once

#include <optional>
#include <vector>

#include "models/exact/solution.hpp"

namespace pairstream::exact {

/// M^-1 target, for the Hessian M of `at`.
[[nodiscard]] Dense solve_precisely(const pairs::Quadratic& at, const Dense& target);

/// A value of the fit: f(a, b), or with no `b` the score of `a`.
struct Query {
  Row a;
  std::optional<Row> b;

  [[nodiscard]] double value(const Solution& solution) const;
};

/// For each row as given, its weight times its influence on the value. For a loss with corners, the
/// step curvature takes the place of the second derivative.
[[nodiscard]] std::vector<double> parts_in(const Solution& solution, const Query& query);

/// For each row as given, (n p)^2 T' M^-1 T.
[[nodiscard]] std::vector<double> cook_distances(const Solution& solution);

}  // namespace pairstream::exact
