#pragma once

#include <span>

namespace pairstream::simd {

/// The first three are functions of a margin, direction(u) t, and the rest of the residual u - t.
enum class LossCurve { logistic, hinge, exponential, squared, log_cosh, error_entropy };

/// How a margin takes its direction from u.
enum class LossDirection {
  sign,   ///< sign(u)
  tanh,   ///< tanh(u / width)
  alike,  ///< 1 if |u| <= width, else -1
};

struct LossShape {
  LossCurve curve;
  LossDirection direction = LossDirection::sign;
  double width = 1;
};

/// The derivatives in t, for spans of any one length. With `majorise`, the curvature of a residual
/// loss is that of the narrowest parabola about t = u that touches the loss from above.
void loss_derivatives(const LossShape& shape, bool majorise, std::span<const double> u,
                      std::span<const double> t, std::span<double> slope,
                      std::span<double> curvature);

}  // namespace pairstream::simd
