#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "pairstream/pair_model.hpp"
#include "pairstream/ranker.hpp"

namespace pairstream {

/// A weighted sample, borrowed from the caller. A row whose outcome is NaN is ignored.
struct LabelledRows {
  Rows rows;
  std::span<const double> outcomes;
  /// Finite, not negative and on any scale. Empty means equal weights.
  std::span<const double> weights{};
};

struct SolverOptions {
  /// Up to this many pairs (2,048 rows by default), every pair enters the risk. With more, rows are
  /// split at random into groups of at least 32 and paired within those, so that cost grows as n.
  std::uint64_t max_pairs = std::uint64_t{1} << 22U;
  /// The fit has converged once a Newton step would move it by less than this share of its norm.
  /// If empty, 1e-10 when all pairs are used and 1e-5 when they are sampled.
  std::optional<double> tolerance{};
  std::size_t max_iterations = 200;

  void validate() const;
  bool operator==(const SolverOptions&) const = default;
};

struct FitSummary {
  bool converged = false;  ///< For a loss that is not convex, to a local minimum.
  std::size_t iterations = 0;
  std::size_t rows = 0;     ///< Those with an outcome.
  std::uint64_t pairs = 0;  ///< Ordered pairs in the risk, a row with itself included.
  bool sampled = false;     ///< Whether those are a sample of all the pairs.
  /// Support rows. If all rows fit the budget, f ranges over the whole RKHS.
  std::size_t support = 0;
  double gamma = 0;
  double regularization = 0;
  std::string loss;         ///< Its name, with the width that was chosen.
  double kernel_bound = 0;  ///< |k|_inf, a bound on the norm of any pair's features.
  double norm = 0;          ///< |f| in the RKHS.

  bool operator==(const FitSummary&) const = default;
};

namespace exact {
struct Expansion;
struct Solution;
}  // namespace exact

/// A member of the RKHS on pairs: a fitted model, or a change in one. Immutable; copies are cheap.
class PairFunction {
 public:
  [[nodiscard]] double operator()(Row a, Row b) const;
  [[nodiscard]] double norm() const;
  /// Throws InvalidInput unless both come from one fit or its reweightings, and at most one of them
  /// has extra rows, as the influence function of a new point does.
  [[nodiscard]] PairFunction operator-(const PairFunction& other) const;

 private:
  friend struct detail::Access;
  explicit PairFunction(std::shared_ptr<const exact::Expansion> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const exact::Expansion> impl_;
};

/// The minimiser of sum_ij p_i p_j L(y_i - y_j, f(x_i, x_j)) + lambda |f|^2, where p is the rows'
/// weights scaled to sum to 1, found by Newton's method in double precision.
///
/// Options that are left empty get the values that the online model would choose after one pass.
/// With a `half_life`, earlier rows weigh less. Time and memory grow as n. A fit keeps its own copy
/// of the rows. It is immutable, cheap to copy and safe to share. robustness.hpp has tools that
/// measure its sensitivity to the data.
class ExactFit {
 public:
  /// Fits f(x, x') = s(x) - s(x'). Throws InvalidInput unless two of the outcomes differ.
  explicit ExactFit(const LabelledRows& data, const RankerOptions& options = {},
                    const SolverOptions& solver = {});
  /// Fits a general pair model.
  ExactFit(const LabelledRows& data, const PairModelOptions& options,
           const SolverOptions& solver = {});

  /// The fit of the same rows under other weights, with the same units, kernel, loss and lambda.
  [[nodiscard]] ExactFit reweighted(std::span<const double> weights) const;

  /// f(a, b)
  [[nodiscard]] double compare(Row a, Row b) const;
  void compare(Rows a, Rows b, std::span<double> values) const;
  /// The mean of f(row, x) over the fitted rows x. For a difference of scores, s(row) minus the
  /// mean of s.
  [[nodiscard]] double score(Row row) const;
  void score(Rows rows, std::span<double> scores) const;
  [[nodiscard]] PairFunction function() const;

  /// The mean of L(u, f) - L(u, 0) over pairs of the fitted rows, without the penalty.
  [[nodiscard]] double shifted_risk() const;
  /// The same on other rows, whose pairs are sampled by the same rule.
  [[nodiscard]] double shifted_risk(const LabelledRows& data) const;

  /// An online model that starts from this fit, in single precision, as if it had seen the rows.
  /// ranker() needs a fit made with RankerOptions, and pair_model() one made with PairModelOptions;
  /// otherwise they throw InvalidOptions.
  [[nodiscard]] Ranker ranker() const;
  [[nodiscard]] PairModel pair_model() const;

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] FitSummary summary() const;

 private:
  friend struct detail::Access;
  explicit ExactFit(std::shared_ptr<const exact::Solution> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const exact::Solution> impl_;
};

}  // namespace pairstream
