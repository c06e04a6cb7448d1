#include <algorithm>
#include <cmath>
#include <limits>

#include "monitor/drift/sensor_watch.hpp"

// How far each of a sensor's features may go before it is an alarm.
namespace pairstream::drift {

using multiscale::Series;
namespace held = simd::feature_field;

namespace {

/// One for a level that shows no dependence, whose stride is half its variance, and zero for one
/// that shows much.
float whiteness(const multiscale::Reference& finest) {
  return finest.variance > 0 ? std::clamp(5 * (finest.stride / finest.variance - 0.25F), 0.F, 1.F)
                             : 0;
}

}  // namespace

Rules SensorWatch::common_rules(const Context& context) {
  const Constants& constants = *context.constants;
  Rules rules{context.strictness(constants.level_surprise),
              context.strictness(constants.roughness_surprise),
              context.strictness(constants.spread_surprise)};
  for (const Feature size : {roughness, spread}) {
    rules[size].shape = multiscale::Shape::size;
    rules[size].ceiling = context.caution * constants.ceiling;
  }
  // One step in the level shows in the spread for a few dozen readings.
  rules[spread].burst_length *= 3;
  return rules;
}

Rules SensorWatch::rules(std::size_t j, const Context& context) const {
  const Constants& constants = *context.constants;
  const Noise& noise = sensors_[j].noise;
  const float wild = context.caution * noise.wildness;
  const float move_power = memory_(j, held::move_power);
  const float repeating = sensors_[j].intake.is_discrete && move_power > 0
                              ? std::max(1 - memory_(j, held::step_power) / move_power, 0.F)
                              : 0;
  const float events = context.caution * constants.chance_events * repeating * repeating;
  Rules rules = common_rules(context);

  const Series levels = series(j, level);
  const multiscale::Reference finest = levels.reference(0);
  // The number of readings that a shock affects, up to one window.
  const auto window = static_cast<float>(levels.length({0}));
  const float memory =
      window * (finest.variance < noise.swing_power ? finest.variance / noise.swing_power : 1);
  rules[level].allowance = constants.allowance;
  rules[level].young_allowance = constants.young_allowance * whiteness(finest);
  rules[level].floor = constants.smallest_shift * std::sqrt(noise.swing_power);
  rules[level].grain = events * std::sqrt(move_power);
  rules[level].shocks = constants.wild_level * wild * memory * std::sqrt(finest.variance);

  for (const Feature size : {roughness, spread}) {
    const float usual = series(j, size).reference(0).mean;
    rules[size].ceiling *= 1 + constants.wild_ceiling * wild;
    rules[size].floor = constants.smallest_rescaling * usual;
    rules[size].grain = 2 * events * move_power;  // An event is two steps, one out and one back.
    rules[size].shocks = constants.wild_size * wild * usual;
  }
  return rules;
}

// A noisier spell makes the mean of a window less certain, so the level is judged by the larger of
// the usual noise and the window's own. A discrete sensor's noise depends on its level.
Alarm SensorWatch::strongest(std::size_t j, std::size_t scales, const Context& context) const {
  Rules strictness = rules(j, context);
  const Alarm alarm = regimes_.strongest(j, scales, strictness);
  if (alarm.feature != level || alarm.excess <= 1 || sensors_[j].intake.is_discrete) return alarm;
  const Series steps = series(j, roughness);
  const float now = steps.mean(steps.stretch_within(series(j, level).length(alarm.stretch)));
  const float usual = steps.reference(0).mean;
  if (now <= usual || usual <= 0) return alarm;
  strictness[level].widening = std::pow(now / usual, context.constants->noise_weight / 2);
  return regimes_.strongest(j, scales, strictness);
}

float SensorWatch::jump_limit(std::size_t j, const Context& context) const {
  constexpr std::uint64_t fewest_readings = 384;  // With fewer, the range may be narrow by chance.
  const Sensor& sensor = sensors_[j];
  if (sensor.intake.taken < fewest_readings) return std::numeric_limits<float>::infinity();
  return context.caution *
         std::max(context.constants->jump_margin * sensor.extremes.range().width(),
                  context.constants->smallest_jump * std::sqrt(sensor.noise.swing_power));
}

// A shift equal to the limit is detected only half of the time, and limits vary, so a margin is
// added. It is larger for an unsettled reference, which learns a shift that it misses at first.
double SensorWatch::detectable_shift(std::size_t j, const Context& context) const {
  const Intake& intake = sensors_[j].intake;
  if (!intake.is_open()) {
    return std::max(2 * Intake::rounding * std::abs(intake.opening.rest),
                    std::numeric_limits<double>::min());
  }
  const Series levels = series(j, level);
  const multiscale::Strictness strictness = rules(j, context)[level];
  float smallest = jump_limit(j, context) + sensors_[j].extremes.range().width();
  for (std::size_t k = 0; k < levels.scales(); ++k) {
    const multiscale::Reference reference = levels.reference(k);
    const bool settled = reference.freedom() > context.learning(0).settled_freedom;
    const float limit = levels.limit(k, true, strictness);
    smallest =
        std::min(smallest, (settled ? 1.1F : 1.6F) * limit + 2 * std::sqrt(reference.variance));
  }
  return std::min(intake.unit() * smallest, std::numeric_limits<double>::max());
}

}  // namespace pairstream::drift
