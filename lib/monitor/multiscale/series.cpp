#include "monitor/multiscale/series.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace pairstream::multiscale {
namespace {

constexpr float never = std::numeric_limits<float>::infinity();

constexpr float least_surprise = 4;
/// Surprise is not reduced further for longer windows, since that would gain little.
constexpr float longest_favoured = 512;
/// A window that is nearer to its mean is not worth testing.
constexpr float fewest_sigmas = 2.8F;

float surprise_at(float length, const Strictness& strictness) {
  const float log_length = std::log(std::min(length, longest_favoured) / 16);
  return std::max(strictness.surprise - strictness.surprise_per_log_length * log_length,
                  least_surprise);
}

/// Student's tail, (1 + t^2 / nu)^(-nu / 2), solved for t. The + 2 allows for the mean's error.
float student_sigmas(float surprise, float freedom) {
  constexpr float largest_exponent = 40;  // Keeps it finite.
  return std::sqrt((freedom + 2) * std::expm1(std::min(2 * surprise / freedom, largest_exponent)));
}

/// The same limit for a gamma variable, whose cube root is nearly Gaussian (Wilson and Hilferty).
float skewed(float distance, float mean, bool upwards) {
  if (!(mean > 0)) return distance;
  const float root = 1 + (upwards ? distance : -distance) / (3 * mean);
  return std::abs(root * root * root - 1) * mean;
}

/// The same limit for a share, the arcsine of whose root is nearly Gaussian.
float bounded(float distance, float mean, bool upwards) {
  if (mean <= 0 || mean >= 1) return distance;
  const float turn = distance / (2 * std::sqrt(mean * (1 - mean)));
  const float angle = std::asin(std::sqrt(mean)) + (upwards ? turn : -turn);
  if (angle < 0 || angle > std::numbers::pi / 2) return never;
  return std::abs(std::sin(angle) * std::sin(angle) - mean);
}

/// The deviation that is as rare, for this shape, as `sigmas` standard deviations of a Gaussian.
float shaped(float sigmas, const Reference& reference, bool upwards, const Strictness& strictness) {
  const float distance = sigmas * std::sqrt(std::abs(reference.variance));
  if (strictness.shape == Shape::size) return skewed(distance, reference.mean, upwards);
  return strictness.shape == Shape::share ? bounded(distance, reference.mean, upwards) : distance;
}

float chance_limit(const Reference& reference, float length, bool upwards,
                   const Strictness& strictness) {
  const float surprise = surprise_at(length, strictness);
  const float allowance = strictness.allowance + strictness.young_allowance *
                                                     std::max(std::log(300 / reference.count), 0.F);
  float sigmas =
      strictness.widening *
      std::max(std::sqrt(2 * surprise),
               student_sigmas(std::max(surprise - allowance, least_surprise), reference.freedom()));
  if (strictness.shape == Shape::size && upwards && reference.mean > 0) {
    // Relative to the squared steps of white noise. Noise that comes in bursts has a longer tail.
    const float dispersion = reference.variance * length / (3 * reference.mean * reference.mean);
    sigmas *= std::pow(std::max(dispersion, 1.F), strictness.dispersion);
  }
  return shaped(sigmas, reference, upwards, strictness);
}

/// The largest of n Gaussian values is about sqrt(2 log n). A peak beyond that shows a heavy tail.
float overshoot(const Reference& reference, const Strictness& strictness) {
  const float sigmas = std::sqrt(2 * std::log(reference.freedom())) + 0.25F;
  return std::max(reference.peak - shaped(sigmas, reference, true, strictness), 0.F);
}

}  // namespace

float limit(const Reference& reference, float length, bool upwards, const Strictness& strictness) {
  constexpr float shortest_for_ceiling = 96;
  float chance = never;
  float rare = strictness.shocks / length;
  if (reference.armed()) {
    chance = chance_limit(reference, length, upwards, strictness);
    rare += strictness.tail_weight * overshoot(reference, strictness);
  }
  if (strictness.shape == Shape::size && reference.mean > 0) {
    if (!upwards) rare *= reference.mean / (reference.mean + rare);  // It cannot fall below zero.
    if (upwards && reference.count >= simd::fewest_for_ceiling && length >= shortest_for_ceiling)
      chance = std::min(chance, strictness.ceiling * reference.mean);
  }
  // A smooth maximum of the chance limit and the floor, a little above both where they are close.
  const double sure = chance + rare + strictness.grain / length;
  const double both =
      std::sqrt(std::hypot(sure * sure, double{strictness.floor} * strictness.floor));
  return std::max(static_cast<float>(both), std::numeric_limits<float>::min());
}

Screen screen_for(const Strictness& strictness, std::size_t block_length) {
  Screen screen{
      .power = 2 * surprise_at(static_cast<float>(window_blocks * block_length), strictness),
      .power_per_scale = 2 * strictness.surprise_per_log_length * std::numbers::ln2_v<float>,
      .least_power = 2 * surprise_at(longest_favoured, strictness)};
  if (strictness.shape == Shape::size) {
    screen.most_power_down = 10;  // Caps `power` for downward deviations.
    screen.ceiling = strictness.ceiling;
  }
  return screen;
}

float Series::scatter(std::size_t k, std::size_t first, std::size_t end) const {
  const float centre = mean(k, first, end);
  float sum = 0;
  for (std::size_t b = first; b < end; ++b) {
    const float gap = windows_->block(series_, k, b) - centre;
    sum += gap * gap;
  }
  return sum / static_cast<float>(end - first);
}

Reference Series::reference(Stretch stretch) const {
  Reference own = reference(stretch.scale);
  const float windows = static_cast<float>(stretch.blocks) / window_blocks;
  if (windows <= 1 || stretch.scale + 1 == scales()) {
    own.variance /= windows;
    own.stride /= windows;
    own.peak /= std::sqrt(windows);
    return own;
  }
  Reference longer = reference(stretch.scale + 1);
  if (stretch.blocks < kept_blocks && longer.variance > 0) {
    // The variance is taken to follow a power of the length, as it does for most kinds of noise.
    const float growth =
        std::pow(std::max(own.variance / longer.variance, 1.F), 1 - std::log2(windows));
    longer.variance *= growth;
    longer.stride *= growth;
    longer.peak *= std::sqrt(growth);
  }
  return longer;
}

float Series::limit(std::size_t k, bool upwards, const Strictness& strictness) const {
  return multiscale::limit(reference(k), static_cast<float>(length({k})), upwards, strictness);
}

std::size_t Series::scale_that_shows(float size, bool upwards, const Strictness& strictness) const {
  std::size_t best = 0;
  float tightest = never;
  for (std::size_t k = 0; k < scales() && tightest > size; ++k) {
    if (const float next = limit(k, upwards, strictness); next < tightest) {
      tightest = next;
      best = k;
    }
  }
  return best;
}

bool Series::is_steady(Stretch stretch, float deviation, const Strictness& strictness) const {
  // A stride is a quarter of the difference of two blocks.
  const Reference own = reference(stretch.scale);
  float usual = 8 * own.stride;
  if (strictness.shape == Shape::size && own.mean > 0)
    usual *= std::pow(1 + deviation / own.mean, 2.F);
  const float unusual = std::max(scatter(stretch.scale, 0, stretch.blocks) - usual, 0.F);
  const float shortness = strictness.burst_length / static_cast<float>(length(stretch));
  return shortness == 0 || std::abs(deviation) > std::max(shortness, 1.F) * std::sqrt(unusual);
}

float Series::excess(Stretch stretch, const Strictness& strictness) const {
  if (!has(stretch)) return 0;
  const Reference usual = reference(stretch);
  const float deviation = mean(stretch) - usual.mean;
  if (!is_steady(stretch, deviation, strictness)) return 0;
  return std::abs(deviation) /
         multiscale::limit(usual, static_cast<float>(length(stretch)), deviation > 0, strictness);
}

Excess Series::strongest(std::size_t tested_scales, const Strictness& strictness) const {
  Excess best;
  const auto test = [&](Stretch stretch, std::size_t nearest_scale) {
    const Reference nearest = reference(nearest_scale);
    const float deviation = mean(stretch) - nearest.mean;
    if (!(deviation * deviation > fewest_sigmas * fewest_sigmas * nearest.variance)) return;
    if (const float times = excess(stretch, strictness); times > best.times)
      best = {stretch, times};
  };
  test({0}, 0);
  // Two windows of one scale are a window of the next, and advance twice as often as its own.
  for (std::size_t k = 0; k < std::min(tested_scales, scales() - 1); ++k) {
    test({k, 3 * window_blocks / 2}, k + 1);
    test({k, kept_blocks}, k + 1);
  }
  return best;
}

Stretch Series::changed_stretch(Stretch found) const {
  const float centre = reference(found).mean;
  const float direction = std::copysign(1.F, mean(found) - centre);
  Stretch best = found;
  float best_fit = 0;
  for (std::size_t k = 0; k < std::min(found.scale + 3, scales()); ++k) {
    for (Stretch next{k, 1}; next.blocks <= kept_blocks && has(next); ++next.blocks) {
      const float fit =
          direction * (mean(next) - centre) * std::sqrt(static_cast<float>(length(next)));
      if (fit > best_fit) {
        best_fit = fit;
        best = next;
      }
    }
  }
  return best;
}

std::optional<std::uint64_t> Series::creep_length(Stretch found) const {
  // The series has long been on one side of its mean, and the older window already had this share
  // of the deviation.
  constexpr float part_of_the_way = 0.35F;
  const float now = deviation(found);
  for (std::size_t k = found.scale + (found.blocks > window_blocks ? 1 : 0); k < scales(); ++k) {
    const float uncrossed = windows_->uncrossed(series_, k);
    if (uncrossed >= kept_blocks && uncrossed < 1e9F &&
        (mean(k, window_blocks, kept_blocks) - reference(k).mean) / now > part_of_the_way) {
      return length({k, static_cast<std::size_t>(uncrossed) + 3 * window_blocks / 2});
    }
  }
  return std::nullopt;
}

Stretch Series::stretch_within(std::uint64_t most) const {
  Stretch best{0, 1};
  for (std::size_t k = 0; k < scales(); ++k) {
    const float filled = windows_->filled(series_, k);
    if (!(filled >= 1) || length({k, 1}) > most) continue;
    const auto kept = static_cast<std::size_t>(std::min<float>(filled, kept_blocks));
    const Stretch next{k,
                       std::min<std::size_t>(kept, (most >> k) / windows_->layout().block_length)};
    if (length(next) > length(best)) best = next;
  }
  return best;
}

}  // namespace pairstream::multiscale
