#include "pairstream/loss.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

#include "adapt/logistic.hpp"
#include "adapt/refusals.hpp"
#include "core/checks.hpp"
#include "simd/losses.hpp"

namespace pairstream {
namespace {

using simd::LossCurve;
using simd::LossDirection;

struct LossEntry {
  std::string_view name;
  simd::LossShape shape;
  bool has_width = false;
  /// The width as a multiple of the outcomes' spread; zero if it does not follow them.
  double spreads = 0;
};

// A difference of two outcomes is wider than one, and error entropy ignores what lies beyond 3 h.
constexpr std::array<LossEntry, 10> loss_catalogue{{
    {"logistic", {LossCurve::logistic}},
    {"hinge", {LossCurve::hinge}},
    {"exponential", {LossCurve::exponential}},
    {"smoothed_logistic", {LossCurve::logistic, LossDirection::tanh, 0.5}, true, 0.5},
    {"smoothed_hinge", {LossCurve::hinge, LossDirection::tanh, 0.5}, true, 0.5},
    {"smoothed_exponential", {LossCurve::exponential, LossDirection::tanh, 0.5}, true, 0.5},
    {"squared", {LossCurve::squared}},
    {"log_cosh", {LossCurve::log_cosh}, true, 1},
    {"error_entropy", {LossCurve::error_entropy}, true, 2},
    {"similarity_logistic", {LossCurve::logistic, LossDirection::alike, 0}, true},
}};

/// Keeps the square of a width, and of its inverse, within a double.
constexpr double narrowest_loss = 1e-100;
constexpr double widest_loss = 1e100;

/// log cosh z - |z|, which stays between -log 2 and 0.
double log_cosh_excess(double z) { return std::log1p(std::expm1(-2 * std::abs(z)) / 2); }

class BuiltInLoss final : public LossFunction {
 public:
  explicit BuiltInLoss(const LossEntry& entry, std::optional<double> width = {})
      : entry_(&entry), shape_(entry.shape), width_given_(width.has_value()) {
    if (width) shape_.width = *width;
  }

  [[nodiscard]] std::string name() const override {
    return width_given_ ? fmt::format("{}:{}", entry_->name, shape_.width)
                        : std::string(entry_->name);
  }

  [[nodiscard]] double value(double u, double t) const override {
    const double margin = direction(u) * t;
    const double z = (u - t) / shape_.width;
    switch (shape_.curve) {
      case LossCurve::logistic:
        return std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin)));
      case LossCurve::hinge:
        return std::max(1 - margin, 0.0);
      case LossCurve::exponential:
        return std::exp(-margin);
      case LossCurve::squared:
        return z * z;
      case LossCurve::log_cosh:
        return std::abs(u - t) + shape_.width * log_cosh_excess(z);
      case LossCurve::error_entropy:
        break;
    }
    return -std::expm1(-z * z / 2);
  }

  // Written out where a huge u would leave nothing of t in a difference of two values.
  [[nodiscard]] double shifted(double u, double t) const override {
    if (shape_.curve == LossCurve::squared) return t * (t - 2 * u);
    if (shape_.curve != LossCurve::log_cosh) return LossFunction::shifted(u, t);
    const double towards = std::copysign(1.0, u) * t;
    const double h = shape_.width;
    return std::max(-towards, towards - 2 * std::abs(u)) +
           h * (log_cosh_excess((u - t) / h) - log_cosh_excess(u / h));
  }

  void derivatives(std::span<const double> u, std::span<const double> t, std::span<double> slope,
                   std::span<double> curvature) const override {
    simd::loss_derivatives(shape_, false, u, t, slope, curvature);
  }

  void step_derivatives(std::span<const double> u, std::span<const double> t,
                        std::span<double> slope, std::span<double> curvature) const override {
    if (smooth()) {
      simd::loss_derivatives(shape_, true, u, t, slope, curvature);
    } else {
      LossFunction::step_derivatives(u, t, slope, curvature);
    }
  }

  [[nodiscard]] std::optional<double> lipschitz() const override {
    if (shape_.curve == LossCurve::exponential || shape_.curve == LossCurve::squared) return {};
    return convex() ? 1 : 1 / (shape_.width * std::sqrt(std::numbers::e));
  }

  [[nodiscard]] LossKind kind() const override {
    if (shape_.direction == LossDirection::alike) return LossKind::likeness;
    return shape_.curve < LossCurve::squared ? LossKind::order : LossKind::gap;
  }
  [[nodiscard]] bool convex() const override { return shape_.curve != LossCurve::error_entropy; }
  [[nodiscard]] bool smooth() const override { return shape_.curve != LossCurve::hinge; }

  [[nodiscard]] std::shared_ptr<const LossFunction> for_spread(double spread) const override {
    if (width_given_ || entry_->spreads == 0) return nullptr;
    return std::make_shared<BuiltInLoss>(
        *entry_, std::clamp(entry_->spreads * spread, narrowest_loss, widest_loss));
  }

 private:
  [[nodiscard]] double direction(double u) const {
    if (shape_.direction == LossDirection::tanh) return std::tanh(u / shape_.width);
    if (shape_.direction == LossDirection::alike) return std::abs(u) <= shape_.width ? 1 : -1;
    return u == 0 ? 0 : std::copysign(1.0, u);
  }

  const LossEntry* entry_;
  simd::LossShape shape_;
  bool width_given_;
};

/// Every logistic Loss shares this object, so that its address identifies it.
const std::shared_ptr<const LossFunction>& logistic_function() {
  static const std::shared_ptr<const LossFunction> function =
      std::make_shared<BuiltInLoss>(loss_catalogue.front());
  return function;
}

double parse_loss_width(const LossEntry& entry, std::string_view text) {
  if (!entry.has_width) {
    throw InvalidOptions(
        fmt::format("the {} loss has no width; leave out ':{}'", entry.name, text));
  }
  double width = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), width);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InvalidOptions(fmt::format(
        "the loss's width is '{}' but must be a number, as in '{}:0.5'", text, entry.name));
  }
  require_between("the loss's width", width, std::min(entry.shape.width, narrowest_loss),
                  widest_loss);
  return width;
}

}  // namespace

double LossFunction::shifted(double u, double t) const { return value(u, t) - value(u, 0); }

void LossFunction::step_derivatives(std::span<const double> u, std::span<const double> t,
                                    std::span<double> slope, std::span<double> curvature) const {
  derivatives(u, t, slope, curvature);
  if (smooth()) return;
  // From zero, the hinge then takes the same first step as the logistic loss.
  std::ranges::transform(slope, curvature.begin(), [](double s) { return s * s / 2; });
}

std::shared_ptr<const LossFunction> LossFunction::for_spread(double /*spread*/) const {
  return nullptr;
}

Loss::Loss() : function_(logistic_function()) {}

Loss::Loss(std::shared_ptr<const LossFunction> function) : function_(std::move(function)) {
  if (!function_) throw InvalidOptions("a loss needs a function, not a null pointer");
}

Loss Loss::named(std::string_view name) {
  const std::size_t colon = name.find(':');
  const auto* entry = std::ranges::find(loss_catalogue, name.substr(0, colon), &LossEntry::name);
  if (entry == loss_catalogue.end()) {
    throw InvalidOptions(fmt::format("there is no loss named '{}'; choose one of: {}", name,
                                     fmt::join(names(), ", ")));
  }
  std::optional<double> width;
  if (colon != std::string_view::npos) width = parse_loss_width(*entry, name.substr(colon + 1));
  if (entry == &loss_catalogue.front()) return {};
  return Loss(std::make_shared<BuiltInLoss>(*entry, width));
}

std::vector<std::string> Loss::names() {
  std::vector<std::string> all;
  all.reserve(loss_catalogue.size());
  for (const LossEntry& entry : loss_catalogue) all.emplace_back(entry.name);
  return all;
}

bool is_logistic(const Loss& loss) { return loss.operator->() == logistic_function().get(); }

bool is_own(const Loss& loss) {
  return dynamic_cast<const BuiltInLoss*>(loss.operator->()) == nullptr;
}

void require_second_derivative(const Loss& loss, std::string_view tool) {
  if (loss->smooth()) return;
  throw InvalidOptions(fmt::format(
      "{} needs a second derivative, which the {} loss does not have; use a smooth loss such as "
      "logistic",
      tool, loss->name()));
}

Loss Loss::for_spread(double spread) const {
  auto sized = function_->for_spread(spread);
  return sized ? Loss(std::move(sized)) : *this;
}

}  // namespace pairstream
