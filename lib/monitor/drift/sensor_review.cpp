#include <algorithm>
#include <bit>
#include <cmath>

#include "monitor/drift/sensor_watch.hpp"

// A SensorWatch's periodic checks: how noisy a sensor is, whether it has trended from the start,
// and whether its references still fit.
namespace pairstream::drift {

using multiscale::kept_blocks;
using multiscale::Series;
namespace held = simd::feature_field;

namespace {

/// In readings, like the next two.
constexpr std::uint64_t short_review = 64;
constexpr std::uint64_t long_review = 512;
/// Slow wander often goes one way for less than this.
constexpr std::uint64_t shortest_trend = 1024;

}  // namespace

void SensorWatch::review(std::size_t j, const Context& context, News& news) {
  Sensor& sensor = sensors_[j];
  const Series levels = series(j, level);
  const Series swings = series(j, spread);
  // Allow for the steps that pass the cap by chance: 0.2% for a Gaussian sensor, plus one.
  const float calm = 0.002F + 1 / (memory_(j, held::steps) + 1);
  const Noise noise{swings.has({0}) ? swings.mean(swings.stretch_within(long_review))
                                    : memory_(j, held::swing_power),
                    std::max(memory_(j, held::wildness) - calm, 0.F)};
  sensor.noise = std::exchange(sensor.next_noise, noise);
  const std::uint64_t age = sensor.intake.taken / short_review * short_review;
  if (std::exchange(sensor.review_at, age + short_review) == 0) {
    sensor.first_level = levels.mean(levels.stretch_within(first_review));
    sensor.noise = noise;
  }
  if (age == 0 || age % long_review != 0) return;

  if (age % Extremes::period == 0) sensor.extremes.end_period();
  if (context.known_good) return;
  if (sensor.creeping_until == 0 && has_trended(j, context)) {
    accept_trend(j, context, news);
  } else if (age >= sensor.creeping_until && age < sensor.creeping_until + long_review) {
    // The gradual change may have ended, so relearn. If not, it is found again as a continuation.
    forget(j);
  } else if (std::has_single_bit(age)) {
    // If the range of the regime's later half is under one standard deviation of the whole, the
    // early readings were invalid or a transient, so relearn.
    const float range = std::exchange(sensor.extremes.later_half, {}).width();
    if (range < context.constants->stale_range * std::sqrt(levels.reference(0).variance)) forget(j);
  }
  // Restart if floats lack the precision: the sensor is far from its origin, or varies by far less
  // than its unit.
  const bool is_fine = !sensor.intake.is_discrete && noise.swing_power < 1e-6F;
  if (sensor.intake.is_open() && (std::abs(levels.mean({0})) > 1e5F || is_fine)) restart(j);
}

// A trend has far more variance, relative to its strides, than a random walk has. Unlike a cycle,
// it has also never changed direction.
bool SensorWatch::has_trended(std::size_t j, const Context& context) const {
  const Sensor& sensor = sensors_[j];
  if (static_cast<float>(sensor.intake.taken) < shortest_trend * context.caution) return false;
  const Series levels = series(j, level);
  std::size_t longest = 0;
  bool one_way = false;
  for (std::size_t k = 0; k < levels.scales() && levels.has({k, kept_blocks}); ++k) {
    longest = k;
    const multiscale::Reference reference = levels.reference(k);
    one_way |= reference.armed() && reference.freedom() - 1 < context.constants->trend_freedom;
  }
  const float direction = levels.mean({0}) - sensor.first_level;
  float earlier = sensor.first_level;
  for (std::size_t b = kept_blocks; b-- > 0 && one_way;) {
    const float block = levels.mean(longest, b, b + 1);
    one_way = (block - std::exchange(earlier, block)) * direction > 0;
  }
  return one_way;
}

void SensorWatch::accept_trend(std::size_t j, const Context& context, News& news) {
  Sensor& sensor = sensors_[j];
  const Intake& intake = sensor.intake;
  const float now = series(j, level).mean({0});
  // The standard deviation of a trend grows without bound, so use its noise instead. Subtract the
  // slope, which adds up to 20 readings' worth to a swing and one reading's worth to a step.
  const float slope = (now - sensor.first_level) / static_cast<float>(intake.taken);
  const float steps = memory_(j, held::step_power);
  const double noise =
      intake.unit() * std::sqrt(std::max({memory_(j, held::swing_power) - 400 * slope * slope,
                                          (steps - slope * slope) / 2, steps / 100}));
  Finding finding = describe_level(j, intake.in_own_units(sensor.first_level),
                                   intake.in_own_units(now), intake.taken, context);
  finding.kind = away(j) ? DriftKind::wear : DriftKind::trend;
  finding.creeps = true;
  finding.strength = 1;
  finding.severity = in_sigmas(std::abs(finding.after - finding.before), noise);
  leave(finding, level, sensor.first_level, now, context, news);
  if (finding.kind == DriftKind::trend) {
    sensor.home.mean = finding.before;
    sensor.home.sigma = noise;
  }
}

void SensorWatch::forget(std::size_t j) {
  for (const Feature feature : {level, roughness, spread})
    regimes_[feature].forget(j, Extremes::scales);
}

}  // namespace pairstream::drift
