#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "pairstream/robustness.hpp"
#include "support/streams.hpp"

// Small random problems, on which each theorem is checked against sums that are written out here.
namespace pairstream::testing {

/// Rows of P, then rows of Q that are wider and have wilder outcomes. The fit is of P.
class RandomProblem {
 public:
  static constexpr std::size_t width = 2;

  /// A likeness loss gets the symmetric form, and the others any form that can learn them.
  RandomProblem(std::uint64_t seed, const std::string& loss)
      : random_(seed), own_(8 + random_.below(16)) {
    data_ = autoregressive(
        own_ + 1 + random_.below(5), width, 0.5, [](Row x) { return std::sin(2 * x[0]) + x[1]; },
        0.3, seed);
    for (std::size_t i = own_ * width; i < data_.readings.size(); ++i) data_.readings[i] *= 2;
    for (std::size_t i = own_; i < data_.size(); ++i) data_.outcomes[i] *= -3;
    for (std::size_t i = 0; i < data_.size(); ++i) weights_.push_back(0.2 + random_.uniform());
    options_ = {.gamma = std::pow(10, random_.uniform() - 1),
                .regularization = std::pow(10, -1 - 2 * random_.uniform()),
                .scaling = Scaling{{0, 0}, {1, 1}},
                .kernel = {static_cast<KernelShape>(random_.below(2)), random_.below(2) == 0},
                .loss = Loss::named(loss)};
    if (options_.loss->kind() == LossKind::likeness) {
      form_ = PairForm::symmetric;
    } else if (random_.below(2) == 0) {
      form_ = static_cast<PairForm>(random_.below(2));
    }
  }

  /// The weights of (1 - share) P + share Q.
  [[nodiscard]] std::vector<double> mixture(double share) const {
    const double own = std::accumulate(weights_.begin(), weights_.begin() + own_, 0.0);
    const double other = std::accumulate(weights_.begin() + own_, weights_.end(), 0.0);
    std::vector<double> mixed = weights_;
    for (std::size_t i = 0; i < mixed.size(); ++i)
      mixed[i] *= i < own_ ? (1 - share) / own : share / other;
    return mixed;
  }
  [[nodiscard]] LabelledRows part(std::size_t first, std::size_t count) const {
    return {data_.rows().slice(first, count), std::span(data_.outcomes).subspan(first, count),
            std::span(weights_).subspan(first, count)};
  }
  [[nodiscard]] LabelledRows p() const { return part(0, own_); }
  [[nodiscard]] LabelledRows q() const { return part(own_, data_.size() - own_); }

  [[nodiscard]] ExactFit fit(const LabelledRows& rows) const {
    if (!form_) return ExactFit(rows, options_);
    return {rows, PairModelOptions{.form = *form_,
                                   .gamma = options_.gamma,
                                   .regularization = options_.regularization,
                                   .scaling = options_.scaling,
                                   .kernel = options_.kernel,
                                   .loss = options_.loss}};
  }
  /// The fit of P, on a basis that spans Q too.
  [[nodiscard]] ExactFit fit_spanning_both() const {
    return fit({data_.rows(), data_.outcomes, mixture(0)});
  }

  /// -E[L' Phi] / 2 lambda at (a, b), with L' taken at the fit.
  [[nodiscard]] double represented(const ExactFit& fitted, Row a, Row b) const {
    const std::vector<double> p = mixture(0);
    double sum = 0;
    for (std::size_t i = 0; i < own_; ++i) {
      for (std::size_t j = 0; j < own_; ++j) {
        const double u = data_.outcomes[i] - data_.outcomes[j];
        const double t = fitted.compare(data_[i], data_[j]);
        double slope = 0;
        double curvature = 0;
        options_.loss->derivatives({&u, 1}, {&t, 1}, {&slope, 1}, {&curvature, 1});
        sum += p[i] * p[j] * slope * pair_kernel(data_[i], data_[j], a, b);
      }
    }
    return -sum / (2 * options_.regularization.value_or(missing));
  }

  [[nodiscard]] double pair_kernel(Row x, Row y, Row a, Row b) const {
    if (!form_) return kernel(x, a) - kernel(x, b) - kernel(y, a) + kernel(y, b);
    const double straight = kernel(x, a) * kernel(y, b);
    const double crossed = kernel(x, b) * kernel(y, a);
    if (form_ == PairForm::product) return straight;
    return (form_ == PairForm::symmetric ? straight + crossed : straight - crossed) / 2;
  }

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const RankerOptions& options() const { return options_; }

 private:
  [[nodiscard]] double kernel(Row a, Row b) const {
    const auto place = [&](double z) {
      return options_.kernel.linear ? z / std::sqrt(1 + z * z / 16) : z;
    };
    double squared = 0;
    double linear = 0;
    for (std::size_t k = 0; k < width; ++k) {
      squared += std::pow(place(a[k]) - place(b[k]), 2);
      linear += place(a[k]) * place(b[k]) / width;
    }
    const bool gaussian = options_.kernel.shape == KernelShape::gaussian;
    return std::exp(-options_.gamma.value_or(missing) * (gaussian ? squared : std::sqrt(squared))) +
           (options_.kernel.linear ? linear : 0);
  }

  Random random_;
  std::size_t own_;
  Dataset data_;
  std::vector<double> weights_;
  RankerOptions options_;
  std::optional<PairForm> form_;
};

inline constexpr std::array probe_a{0.3, -0.7};
inline constexpr std::array probe_b{-1.1, 0.4};

inline const std::vector<std::string> smooth_losses{
    "logistic", "exponential", "smoothed_logistic", "smoothed_exponential",
    "squared",  "log_cosh",    "error_entropy",     "similarity_logistic:1"};
inline const std::vector<std::string> convex_lipschitz_losses{
    "logistic",       "hinge",    "smoothed_logistic",
    "smoothed_hinge", "log_cosh", "similarity_logistic:1"};

/// How far the fit is from the sum that Theorem 2.22 (ii) says it equals, beside its norm.
inline double representer_error(const RandomProblem& problem) {
  const ExactFit fit = problem.fit(problem.p());
  return std::abs(fit.compare(probe_a, probe_b) - problem.represented(fit, probe_a, probe_b)) /
         fit.summary().norm;
}

/// How far the derivative toward Q is from a difference of three refits, beside its norm. The
/// refits share their rows with Q, and the derivative has to find the directions that Q brings.
inline double derivative_error(const RandomProblem& problem) {
  const PairFunction exact = derivative(problem.fit(problem.p()), problem.q());
  const ExactFit fit = problem.fit_spanning_both();
  const double step = 1e-4 * std::min(1.0, fit.summary().norm / exact.norm());
  const PairFunction once = fit.reweighted(problem.mixture(step)).function() - fit.function();
  const PairFunction twice = fit.reweighted(problem.mixture(2 * step)).function() - fit.function();
  const auto slope = [&](double near, double far) { return (4 * near - far) / (2 * step); };
  return std::max(std::abs(slope(once.norm(), twice.norm()) - exact.norm()),
                  std::abs(slope(once(probe_a, probe_b), twice(probe_a, probe_b)) -
                           exact(probe_a, probe_b))) /
         exact.norm();
}

/// Each is what was found, over its bound.
struct BoundRatios {
  double norm;       ///< |f| <= Lip |k| / 2 lambda, and lambda |f|^2 <= -shifted risk.
  double stability;  ///< Theorem 2.22 (iv)
  double bias;       ///< Theorem 3.2
};

inline BoundRatios bound_ratios(const RandomProblem& problem, double share) {
  const ExactFit fit = problem.fit_spanning_both();
  const FitSummary summary = fit.summary();
  const std::vector<double> mixed = problem.mixture(share);
  const double moved = (fit.reweighted(mixed).function() - fit.function()).norm();
  const double lipschitz = problem.options().loss->lipschitz().value_or(missing);
  return {std::max(2 * summary.regularization * summary.norm / (lipschitz * summary.kernel_bound),
                   summary.regularization * summary.norm * summary.norm / -fit.shifted_risk()),
          moved / stability_bound(fit, {problem.data().rows(), problem.data().outcomes, mixed}),
          moved / contamination_bound(fit, share)};
}

/// The norm of the influence of one point, as its outcome grows.
inline std::array<double, 3> outlier_influence(const std::string& loss) {
  const RandomProblem problem(1, loss);
  const ExactFit fit = problem.fit(problem.p());
  return {influence(fit, probe_a, 1e3).norm(), influence(fit, probe_a, 1e6).norm(),
          influence(fit, probe_a, 1e12).norm()};
}

}  // namespace pairstream::testing
