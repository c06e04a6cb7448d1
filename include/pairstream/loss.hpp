#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/version.hpp"

namespace pairstream {

/// What a loss trains f(x, x') to predict.
enum class LossKind {
  order,     ///< Which of the two outcomes is higher.
  gap,       ///< Their difference, in the outcome's units.
  likeness,  ///< Whether they are alike. It needs a model that can be symmetric.
};

/// A pairwise loss L(u, t), where u = y - y' is the difference of two outcomes and t = f(x, x') is
/// the model's value for the pair. Derive from it to supply your own: four functions are enough.
///
/// Swapping a pair must not change its loss: L(-u, -t) = L(u, t), or L(-u, t) = L(u, t) for a loss
/// of likeness. Implementations are immutable, so threads may share one.
class LossFunction {
 public:
  virtual ~LossFunction() = default;

  /// Identifies the loss, with any parameter, in checkpoints.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual double value(double u, double t) const = 0;
  /// Writes dL/dt and d2L/dt2 for a batch of pairs. All four spans have the same length.
  virtual void derivatives(std::span<const double> u, std::span<const double> t,
                           std::span<double> slope, std::span<double> curvature) const = 0;
  /// The largest |dL/dt|, or nothing if there is no such bound.
  [[nodiscard]] virtual std::optional<double> lipschitz() const = 0;

  [[nodiscard]] virtual LossKind kind() const { return LossKind::order; }
  [[nodiscard]] virtual bool convex() const { return true; }
  /// False if the slope jumps, as the hinge's does, so that there is no second derivative.
  [[nodiscard]] virtual bool smooth() const { return true; }

  /// L(u, t) - L(u, 0), whose mean is finite for a Lipschitz loss whatever the tails of y.
  [[nodiscard]] virtual double shifted(double u, double t) const;
  /// As `derivatives`, but with a curvature that a Newton step can rely on far from the minimum.
  /// By default that is the second derivative, or half the squared slope if there is none.
  virtual void step_derivatives(std::span<const double> u, std::span<const double> t,
                                std::span<double> slope, std::span<double> curvature) const;
  /// This loss with its width set for outcomes of this standard deviation, or null if it has no
  /// width or its width is already set.
  [[nodiscard]] virtual std::shared_ptr<const LossFunction> for_spread(double spread) const;
};

/// A loss, held by value. With r = u - t and h the width, the built-in ones are
///
///   logistic, hinge, exponential    log(1 + exp(-m)), max(0, 1 - m), exp(-m), for m = sign(u) t
///   smoothed_logistic, ...          the same three, for m = tanh(u / h) t
///   squared                         r^2
///   log_cosh                        h log cosh(r / h)
///   error_entropy                   1 - exp(-r^2 / 2 h^2), which is not convex
///   similarity_logistic             log(1 + exp(-m)), for m = t if |u| <= h and -t otherwise
class Loss {
 public:
  /// The logistic loss.
  Loss();
  explicit Loss(std::shared_ptr<const LossFunction> function);
  /// A built-in loss, as "log_cosh" or, with its width in the outcome's units, "log_cosh:2.5".
  /// A width that is left out follows the spread of the outcomes, unless the model's `scaling` is
  /// fixed by hand: it is then 0.5 for the smoothed losses and 1 for the others. That of
  /// similarity_logistic is 0, which suits labels. Throws InvalidOptions, listing the names.
  [[nodiscard]] static Loss named(std::string_view name);
  [[nodiscard]] static std::vector<std::string> names();

  /// This loss with any unset width chosen for outcomes of this standard deviation.
  [[nodiscard]] Loss for_spread(double spread) const;

  const LossFunction* operator->() const { return function_.get(); }
  bool operator==(const Loss& other) const { return function_->name() == other->name(); }

 private:
  std::shared_ptr<const LossFunction> function_;
};

}  // namespace pairstream
