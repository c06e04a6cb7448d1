#include "pairstream/loss.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "pairstream/errors.hpp"
#include "simd/pairs.hpp"

namespace pairstream {
namespace {

class Logistic final : public LossFunction {
 public:
  [[nodiscard]] std::string name() const override { return "logistic"; }

  [[nodiscard]] double value(double u, double t) const override {
    const double margin = u == 0 ? 0 : std::copysign(1.0, u) * t;
    return std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin)));
  }

  void derivatives(std::span<const double> u, std::span<const double> t, std::span<double> slope,
                   std::span<double> curvature) const override {
    simd::logistic_derivatives(u, t, slope, curvature);
  }

  [[nodiscard]] std::optional<double> lipschitz() const override { return 1; }
};

}  // namespace

Loss::Loss() : function_(std::make_shared<Logistic>()) {}

Loss::Loss(std::shared_ptr<const LossFunction> function) : function_(std::move(function)) {
  if (!function_) throw InvalidOptions("a loss needs a function, not a null pointer");
}

Loss Loss::named(std::string_view name) {
  if (name == "logistic") return {};
  throw InvalidOptions(fmt::format("there is no loss named '{}'; choose one of: {}", name,
                                   fmt::join(names(), ", ")));
}

std::vector<std::string> Loss::names() { return {"logistic"}; }

}  // namespace pairstream
