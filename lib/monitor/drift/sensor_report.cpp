#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "monitor/drift/sensor_watch.hpp"

// How a SensorWatch describes a change and its own state. Nothing here decides whether to alarm.
namespace pairstream::drift {

using multiscale::Series;
using multiscale::Stretch;
namespace held = simd::feature_field;

namespace {

/// Two changes lead to the same place if they differ by less than this share of their size.
constexpr double same_size = 0.25;

constexpr std::uint64_t recent_readings = 256;
constexpr std::uint64_t fewest_recent = 32;

double finite(double value) { return std::min(value, std::numeric_limits<double>::max()); }

/// The log of how much a size has grown over the last `length` readings.
double growth(const Series& sizes, std::uint64_t length) {
  const double ratio = sizes.mean(sizes.stretch_within(length)) / sizes.reference(0).mean;
  return std::isfinite(ratio) ? std::log(std::max(ratio, 1e-6)) : 0;
}

}  // namespace

Finding SensorWatch::begin_finding(std::size_t j, std::uint64_t length,
                                   const Context& context) const {
  const Sensor& sensor = sensors_[j];
  Finding finding{.source = {Aspect::readings, j},
                  .onset = onset_of(sensor.intake.rows_of(length), context.row)};
  // A change that spans over a third of a new regime continues the change that began the regime.
  finding.continues = away(j) && sensor.intake.is_open() && 3 * length > sensor.intake.taken;
  return finding;
}

Finding SensorWatch::describe_level(std::size_t j, double before, double after,
                                    std::uint64_t length, const Context& context) const {
  const Sensor& sensor = sensors_[j];
  const Intake& intake = sensor.intake;
  const double change = std::abs(after - before);
  // For a sensor that wanders far, short-term noise is a better scale than the standard deviation.
  const double noise =
      intake.is_open()
          ? std::min(sigma(j), 2 * intake.unit() * std::sqrt(memory_(j, held::swing_power)))
          : 0;
  const double size = away(j) ? std::min(change, std::abs(after - sensor.home.mean)) : change;
  Finding finding = begin_finding(j, length, context);
  finding.before = before;
  finding.after = after;
  finding.severity = in_sigmas(change, noise);
  // Two levels on the same side of the baseline also count as one place if their readings overlap.
  finding.place = {false, after, std::max(same_size * size, std::min(2.5 * noise, 0.75 * size))};
  if (away(j) && intake.is_open()) {
    // Wear shows as one small shift after another, each farther out.
    const bool outwards = (after > sensor.home.mean) == (after > before);
    const bool gradual = sensor.creeping_until != 0 && length >= 128 &&
                         (outwards || intake.taken < sensor.creeping_until);
    finding.continues = gradual || (outwards && (finding.continues || finding.severity < 0.6));
  }
  return finding;
}

Finding SensorWatch::describe_alarm(std::size_t j, const Alarm& alarm,
                                    const Context& context) const {
  const Series changed = series(j, alarm.feature);
  Stretch stretch = changed.changed_stretch(alarm.stretch);
  std::uint64_t length = changed.length(stretch);
  Finding finding;
  if (alarm.feature == level) {
    // A step that was held back has long been on one side of its mean, so it would look gradual.
    const bool was_held_back = state_changed_at_ != 0 && context.row < 2 * context.young_rows();
    const auto creep = was_held_back ? std::nullopt : changed.creep_length(alarm.stretch);
    length = std::max(length, creep.value_or(0));
    if (was_held_back && has_held(j, context.row - state_changed_at_))
      length = std::max(length, context.row + 1 - state_changed_at_);
    // The oldest block may hold readings from before the change.
    const float usual = changed.reference(alarm.stretch).mean;
    const float oldest = changed.mean(stretch.scale, stretch.blocks - 1, stretch.blocks) - usual;
    if (stretch.blocks > 1 && oldest / (changed.mean(stretch) - usual) < 0.9F) --stretch.blocks;
    const Intake& intake = sensors_[j].intake;
    finding = describe_level(j, intake.in_own_units(usual),
                             intake.in_own_units(changed.mean(creep ? alarm.stretch : stretch)),
                             length, context);
    finding.creeps = creep || finding.continues;
    const bool from_the_start = !away(j) && 3 * finding.onset < context.row;
    if (finding.creeps) finding.kind = from_the_start ? DriftKind::trend : DriftKind::wear;
  } else {
    finding = describe_size(j, alarm.feature, length, context);
  }
  finding.strength = alarm.excess;
  return finding;
}

Finding SensorWatch::describe_size(std::size_t j, std::size_t feature, std::uint64_t length,
                                   const Context& context) const {
  // More or less of the same noise scales the steps and the swings alike.
  const double rougher = growth(series(j, roughness), length);
  const double wider = growth(series(j, spread), length);
  const bool dynamics =
      feature == roughness && std::abs(rougher - wider) > std::max(0.6, std::abs(rougher) / 2);
  const double log_factor = (feature == roughness ? rougher : wider) / 2;
  // For Gaussian steps, the mean size is this share of the root mean square.
  constexpr double mean_size = 0.8;
  const double step = sensors_[j].intake.unit() * std::sqrt(series(j, roughness).reference(0).mean);

  Finding finding = begin_finding(j, length, context);
  if (sensors_[j].home.per_unit > 0) {
    const std::uint64_t patience = regimes_.patience(j, length, conversion(j));
    finding.due = context.row + static_cast<std::uint64_t>(sensors_[j].intake.rows_of(patience));
  }
  finding.kind = dynamics ? DriftKind::dynamics : DriftKind::spread;
  finding.before = dynamics ? mean_size * step : sigma(j);
  // A sensor that was constant has no earlier size to multiply.
  const Series sizes = series(j, feature);
  finding.after =
      finite(finding.before > 0 && log_factor != 0
                 ? finding.before * std::exp(log_factor)
                 : sensors_[j].intake.unit() * std::sqrt(sizes.mean(sizes.stretch_within(length))));
  finding.severity = in_sigmas(std::abs(finding.after - finding.before), sigma(j));
  // The features are capped, so a large change looks smaller than it is when the alarm comes.
  finding.place = {true, std::log(std::max(sigma(j), 1e-300)) + log_factor,
                   2 * same_size * std::abs(log_factor)};
  return finding;
}

Finding SensorWatch::describe_stuck(std::size_t j, const Context& context) const {
  const Intake& intake = sensors_[j].intake;
  // A discrete sensor's last windows hold the repeats themselves.
  const Series levels = series(j, level);
  const bool is_recent = !intake.is_discrete && levels.has({0});
  const double mean = intake.in_own_units(
      is_recent ? levels.mean(levels.stretch_within(recent_readings)) : levels.reference(0).mean);
  const double before = mean != intake.last ? mean : intake.previous;
  const double change = std::abs(intake.last - before);
  const double rows = static_cast<double>(intake.repeats.length + 1) *
                      static_cast<double>(std::min(intake.shortest_gap, context.row));
  return {.source = {Aspect::repeats, j},
          .kind = DriftKind::stuck,
          .strength = past_any_limit,
          .onset = onset_of(rows, context.row),
          .before = before,
          .after = intake.last,
          // Losing all of its spread counts as a distance of one standard deviation.
          .severity = finite(std::hypot(1, in_sigmas(change, sigma(j)))),
          // A sensor that sticks without a jump is in the same state whatever value it holds.
          .place = intake.jumped ? Place{false, intake.last, same_size * change} : Place{true},
          .switches = intake.jumped || intake.is_discrete};
}

Finding SensorWatch::describe_left_rest(std::size_t j, const Context& context) const {
  const Intake& intake = sensors_[j].intake;
  const Opening& opening = intake.opening;
  const bool lasting = opening.unrest >= Opening::moves_needed;
  const double other = intake.last == opening.rest ? intake.previous : intake.last;
  const double middle = std::midpoint(intake.last, intake.previous);
  const double after = opening.is_over() && lasting && middle != opening.rest ? middle : other;
  Finding finding =
      describe_level(j, opening.rest, after, lasting ? opening.unrest : opening.moving, context);
  finding.strength = past_any_limit;
  finding.switches = true;
  return finding;
}

// The variance of a reading is that of its swing plus that of its recent mean, corrected for a
// small overlap between the two.
double SensorWatch::sigma(std::size_t j) const {
  constexpr double overlap = 1.06;
  if (!sensors_[j].intake.is_open()) return 0;
  const multiscale::Reference swings = series(j, spread).reference(0);
  const double swing = swings.count > 0 ? swings.mean : memory_(j, held::swing_power);
  const double wander = series(j, level).reference(1).variance;
  return finite(sensors_[j].intake.unit() * std::sqrt(std::abs(swing + wander) / overlap));
}

bool SensorWatch::armed(std::size_t j) const {
  return series(j, level).reference(0).armed() || sensors_[j].intake.opening.is_constant();
}

std::uint64_t SensorWatch::longest_window(std::size_t j) const {
  const Series levels = series(j, level);
  std::size_t k = levels.scales() - 1;
  while (k > 0 && !levels.reference(k).armed()) --k;
  return armed(j) ? levels.length({k}) : 0;
}

SensorWatch::Home SensorWatch::present_baseline(std::size_t j, const Context& context) const {
  const Intake& intake = sensors_[j].intake;
  if (!intake.is_open()) return {.mean = intake.opening.rest};
  // Use the scale with the tightest limit. It is the first to stop learning when wear begins, so
  // its mean contains the least wear.
  const Series levels = series(j, level);
  const std::size_t keenest = levels.scale_that_shows(0, true, rules(j, context)[level]);
  return {.mean = intake.in_own_units(levels.reference(keenest).mean),
          .sigma = sigma(j),
          .origin = intake.origin,
          .per_unit = intake.per_unit,
          .is_discrete = intake.is_discrete,
          .wildness = memory_(j, held::wildness),
          .steps = memory_(j, held::steps)};
}

// Between two Gaussians, the root of the squared differences in mean and in standard deviation is
// the Wasserstein distance.
double SensorWatch::distance_from(const Home& baseline, std::size_t j) const {
  const Intake& intake = sensors_[j].intake;
  const Series levels = series(j, level);
  if (intake.repeats.alarmed || !intake.is_open() || !levels.has({0, 1})) {
    const double now = intake.opening.is_constant() ? intake.opening.rest : intake.last;
    const double lost_spread = intake.repeats.alarmed ? baseline.sigma : 0;
    return in_sigmas(std::hypot(std::isnan(now) ? 0 : now - baseline.mean, lost_spread),
                     baseline.sigma);
  }
  // A young baseline is the mean of nearly all the readings, so "recent" must mean few of them.
  const std::uint64_t recent =
      away(j) ? recent_readings : std::clamp(intake.taken / 8, fewest_recent, recent_readings);
  const double mean = intake.in_own_units(levels.mean(levels.stretch_within(recent)));
  const Series swings = series(j, spread);
  const Regimes::Departure* departure = regimes_.departure(j);
  const multiscale::Reference usual =
      departure == nullptr ? swings.reference(0) : regimes_.home(*departure, spread).front();
  const double widening =
      swings.has({0}) && usual.count > 0 && baseline.per_unit > 0
          ? intake.unit() * std::sqrt(swings.mean(swings.stretch_within(recent))) -
                std::sqrt(usual.mean) / baseline.per_unit
          : 0;
  return in_sigmas(std::hypot(mean - baseline.mean, widening), baseline.sigma);
}

SensorSummary SensorWatch::summary(std::size_t j, const Context& context) const {
  SensorSummary summary;
  if (has_baseline(j)) {
    const Home baseline = away(j) ? sensors_[j].home : present_baseline(j, context);
    summary.baseline = baseline.mean;
    summary.baseline_distance = distance_from(baseline, j);
  }
  if (armed(j)) summary.detectable_shift = detectable_shift(j, context);
  return summary;
}

}  // namespace pairstream::drift
