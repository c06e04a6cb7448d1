#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pairstream {

/// A pairwise loss L(u, t), where u = y - y' is the difference of two outcomes and t = f(x, x') is
/// the model's value for the pair. Implementations are immutable, so threads may share one.
class LossFunction {
 public:
  virtual ~LossFunction() = default;

  /// Identifies the loss in checkpoints.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual double value(double u, double t) const = 0;
  /// Writes dL/dt and d2L/dt2 for a batch of pairs. All four spans have the same length.
  virtual void derivatives(std::span<const double> u, std::span<const double> t,
                           std::span<double> slope, std::span<double> curvature) const = 0;
  /// The largest |dL/dt|, or nothing if there is no such bound.
  [[nodiscard]] virtual std::optional<double> lipschitz() const = 0;
};

/// A loss, held by value.
class Loss {
 public:
  /// The logistic loss, log(1 + exp(-sign(u) t)).
  Loss();
  explicit Loss(std::shared_ptr<const LossFunction> function);
  /// A built-in loss. Throws InvalidOptions, listing the names, if there is none of this name.
  [[nodiscard]] static Loss named(std::string_view name);
  [[nodiscard]] static std::vector<std::string> names();

  const LossFunction* operator->() const { return function_.get(); }
  bool operator==(const Loss& other) const { return function_->name() == other->name(); }

 private:
  std::shared_ptr<const LossFunction> function_;
};

}  // namespace pairstream
