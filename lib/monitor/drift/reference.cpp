#include "monitor/drift/reference.hpp"

#include <algorithm>
#include <cmath>

namespace pairstream::drift {

float Reference::limit(float surprise, float skew) const {
  // Student's tail, (1 + t^2 / nu)^(-nu / 2), solved for t. The 2 pays for the error of the mean.
  constexpr float largest_exponent = 40;  // Keeps the limit finite.
  const float nu = freedom();
  const float sigmas =
      std::sqrt((nu + 2) * std::expm1(std::min(2 * surprise / nu, largest_exponent)));
  return std::max(
      std::max({fewest_sigmas, sigmas, std::sqrt(2 * (surprise + skew))}) * std::sqrt(variance),
      peak_margin * peak);
}

float Reference::overshoot() const {
  // The largest of n Gaussian values is about sqrt(2 log n), and seldom much more.
  constexpr float leeway = 0.25F;
  const float reach = std::sqrt(2 * std::log(freedom())) + leeway;
  return std::max(0.F, peak - reach * std::sqrt(variance));
}

}  // namespace pairstream::drift
