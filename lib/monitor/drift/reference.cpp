#include "monitor/drift/reference.hpp"

namespace pairstream::drift {

void Reference::pool(const Reference& other, float offset) {
  if (other.count == 0) return;
  const float share = other.count / (count + other.count);
  const float gap = other.mean + offset - mean;
  count = std::min(count + other.count, most_windows);
  mean += share * gap;
  variance += share * (other.variance - variance) + share * (1 - share) * gap * gap;
  stride += share * (other.stride - stride);
  peak = std::max(peak + share * std::abs(gap), other.peak + (1 - share) * std::abs(gap));
}

float Reference::freedom() const {
  // Overlapping windows of white noise have stride / variance = 1/2 and are each worth 3/8 of an
  // independent one. A slower stream has shorter strides, and its windows are worth less in step.
  const float ratio = variance > 0 ? std::min(stride / variance, 0.5F) : 0.5F;
  return prior_freedom + freedom_slope * ratio * count;
}

float Reference::limit(float surprise) const {
  // Student's tail, (1 + t^2 / nu)^(-nu / 2), solved for t. The 2 pays for the error of the mean.
  const float nu = freedom();
  const float sigmas = std::sqrt((nu + 2) * std::expm1(2 * surprise / nu));
  return std::max(std::max(fewest_sigmas, sigmas) * std::sqrt(variance), peak_margin * peak);
}

}  // namespace pairstream::drift
