#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pairstream/exact_fit.hpp"

// How an exact fit f depends on the distribution P of its rows, with its units, kernel, loss and
// lambda held fixed. Theorem numbers are those of Gensler and Christmann, "On the robustness of
// kernel-based pairwise learning". A tool throws InvalidOptions if the loss lacks what it needs.
namespace pairstream {

/// The Gateaux derivative -M^-1 T of f along (1 - e) P + e Q at e = 0 (Theorem 3.4).
/// Needs a second derivative.
[[nodiscard]] PairFunction derivative(const ExactFit& fit, const LabelledRows& toward);
/// The influence function: the derivative toward one point (Corollary 3.5).
[[nodiscard]] PairFunction influence(const ExactFit& fit, Row row, double outcome);

/// Whatever replaces this share of P, |f| moves by at most 8 |k|_inf Lip(L) share / lambda
/// (Theorem 3.2). Needs a convex loss with a Lipschitz constant.
[[nodiscard]] double contamination_bound(const ExactFit& fit, double share);
/// A bound on |f - g|, where g is the fit of `other`, that takes no refit (Theorem 2.22 iv).
/// Needs a convex loss. With sampled pairs it is an estimate of the bound.
[[nodiscard]] double stability_bound(const ExactFit& fit, const LabelledRows& other);

/// Each row's influence on the model: its weight over the mean weight, squared, times T' M^-1 T
/// (Cook's distance without its 1/n). Zero for a row with no outcome. As in the online models, M
/// treats a pair's two rows as independent. Needs a second derivative.
[[nodiscard]] std::vector<double> row_influence(const ExactFit& fit);

/// Each row's contribution to score(row), or to compare(a, b): to first order, how much lower the
/// value would be without that row. The contributions sum to zero. Needs a second derivative.
[[nodiscard]] std::vector<double> responsibility(const ExactFit& fit, Row row);
[[nodiscard]] std::vector<double> responsibility(const ExactFit& fit, Row a, Row b);

/// The positions of the `count` values that are furthest from zero, furthest first.
[[nodiscard]] std::vector<std::size_t> strongest(std::span<const double> values, std::size_t count);

struct BootstrapOptions {
  double level = 0.9;
  std::size_t replicates = 400;
  /// Consecutive rows that are resampled together. If empty, it is chosen from the autocorrelation
  /// of the rows' contributions to the value. Use 1 for independent rows.
  std::optional<std::size_t> block_length{};
  /// Refits each replicate, at the cost of a full fit. Otherwise each replicate is approximated
  /// from its rows' influence, which needs a second derivative.
  bool refit = false;
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const BootstrapOptions&) const = default;
};

struct Interval {
  double estimate = 0;
  double lower = 0;
  double upper = 0;
  std::size_t block_length = 0;

  bool operator==(const Interval&) const = default;
};

/// A circular block bootstrap interval for score(row), or for compare(a, b). The rows must be in
/// time order. It estimates the value that an infinite stream would give at the same lambda.
[[nodiscard]] Interval bootstrap(const ExactFit& fit, Row row,
                                 const BootstrapOptions& options = {});
[[nodiscard]] Interval bootstrap(const ExactFit& fit, Row a, Row b,
                                 const BootstrapOptions& options = {});

}  // namespace pairstream
