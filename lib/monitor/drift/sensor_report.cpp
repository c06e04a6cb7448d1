#include <cmath>
#include <limits>

#include "monitor/drift/sensor_watch.hpp"

// What a SensorWatch says about a change and about itself. Nothing here decides whether to alarm.
namespace pairstream::drift {
namespace {

/// For Gaussian readings, the standard deviation of the swing over what its channel holds.
constexpr double sigma_per_spread = 1.36;
/// Chance seldom keeps a series on one side of its mean for seven windows. A creep that is to go
/// unreported must have lasted that long, lest a step be taken for one.
constexpr std::size_t long_creep_blocks = 7 * window_blocks;

}  // namespace

Finding SensorWatch::describe_stuck() const {
  return {.kind = DriftKind::stuck,
          .strength = std::numeric_limits<float>::max(),
          .age = rows_of(repeats_.length() + 1),
          .before = in_own_units(level, tracker_[level].centre(Against::present)),
          .after = conditioner_.last()};
}

Finding SensorWatch::describe(const Strongest& found, const Rules& strictness) const {
  const std::size_t k = found.scale;
  const auto channel = tracker_[found.feature];
  const std::optional<std::size_t> creep = channel.scale_of_creep(k);
  const bool crept = creep.has_value();
  const Stretch stretch = crept ? Stretch{k} : channel.changed_stretch(k);
  const Stretch lifetime =
      creep ? Stretch{*creep, channel.uncrossed(*creep) + 3 * window_blocks / 2} : stretch;
  const double departure = channel.centre(Against::present, k) - channel.centre(Against::home);

  Finding finding{.kind = classify(found, stretch, strictness),
                  .strength = found.excess,
                  .age = rows_of(lifetime.length() * block_readings),
                  .continues = away() && lifetime.blocks >= long_creep_blocks &&
                               departure * channel.deviation(k) > 0};
  Contrast shown = contrast(finding.kind == DriftKind::level ? level : roughness, k, stretch);
  if (finding.kind == DriftKind::level) {
    if (conditioner_.lagging()) shown.after = conditioner_.median();
    if (crept) finding.kind = DriftKind::wear;
  } else if (finding.kind == DriftKind::spread) {
    // As standard deviations. The roughness has grown in proportion, and is measured better.
    if (found.feature == spread) shown = contrast(spread, k, stretch);
    const double before = sigma(Against::present);
    shown = {before, shown.before > 0 ? before * (shown.after / shown.before) : shown.after};
  }
  finding.before = shown.before;
  finding.after = shown.after;
  return finding;
}

// Every change shows in more than one feature, so the first to alarm does not settle its kind.
DriftKind SensorWatch::classify(const Strongest& found, Stretch stretch,
                                const Rules& strictness) const {
  const Contrast levels = contrast(level, found.scale, stretch);
  const Contrast steps = contrast(roughness, found.scale, stretch);
  const Contrast swings = contrast(spread, found.scale, stretch);
  const double shift = std::abs(levels.after - levels.before);
  const double widening = swings.after - swings.before;
  const float rough_excess =
      tracker_[roughness].excess(Against::present, found.scale, strictness[roughness]);

  // A jump makes long steps and a wide swing too, but all one way, so the shift accounts for them.
  const double extra_travel =
      std::abs(steps.after - steps.before) * stretch.length() * block_readings;
  const bool one_way = rough_excess < 0.5F || 2 * shift > extra_travel;
  const bool swung_by_jump =
      widening > 0 && shift > widening && stretch.length() <= 4 * window_blocks;
  if (found.feature == level ? one_way || rough_excess < 1 : one_way && swung_by_jump)
    return DriftKind::level;

  // More or less of the same noise scales the steps and the swing alike.
  const double rougher = std::log(steps.after / steps.before);
  const double wider = std::log(swings.after / swings.before);
  const bool alike =
      !(2 * std::abs(rougher - wider) > std::max(std::abs(rougher), std::abs(wider)));
  return alike ? DriftKind::spread : DriftKind::dynamics;
}

SensorWatch::Contrast SensorWatch::contrast(Feature feature, std::size_t k, Stretch stretch) const {
  return {in_own_units(feature, tracker_[feature].centre(Against::present, k)),
          in_own_units(feature, tracker_[feature].mean_of(stretch))};
}

// The variance of a reading is that of its swing plus that of the mean that it swings about.
double SensorWatch::sigma(Against regime) const {
  return std::hypot(sigma_per_spread * in_own_units(spread, tracker_[spread].centre(regime)),
                    unit_ * std::sqrt(tracker_[level].reference(regime, 1).variance));
}

std::uint64_t SensorWatch::rows_of(std::uint64_t readings) const {
  return static_cast<std::uint64_t>(
      std::llround(static_cast<double>(readings) * rows_per_reading_));
}

std::uint64_t SensorWatch::longest_window() const {
  std::size_t k = scales - 1;
  while (k > 0 && !tracker_[level].reference(Against::present, k).armed()) --k;
  return armed() ? Stretch{k}.length() * block_readings : 0;
}

// Between two Gaussians, the root of the squared differences in mean and in standard deviation is
// the Wasserstein distance. Recent means over 256 readings, or the last quarter of a short regime.
double SensorWatch::distance_from(Against regime, double baseline) const {
  Stretch recent{4};
  while (recent.scale > 0 && !tracker_[level].has({recent.scale + 2})) --recent.scale;
  const bool full = tracker_[level].has(recent);
  const double mean =
      full ? in_own_units(level, tracker_[level].mean_of(recent)) : conditioner_.median();
  const double usual_swing = in_own_units(spread, tracker_[spread].centre(regime));
  const double swing = full ? in_own_units(spread, tracker_[spread].mean_of(recent)) : usual_swing;
  const double distance = std::hypot(mean - baseline, sigma_per_spread * (swing - usual_swing));
  // A baseline that was constant has no standard deviation, so its first step stands in for one.
  const double yardstick = sigma(regime) > unit_ / 1000 ? sigma(regime) : unit_;
  return yardstick > 0 ? std::min(distance / yardstick, std::numeric_limits<double>::max()) : 0;
}

SensorState SensorWatch::state() const {
  if (silence_.alarmed()) return SensorState::silent;
  if (repeats_.alarmed()) return SensorState::stuck;
  if (away()) return SensorState::drifted;
  return armed() ? SensorState::steady : SensorState::warming_up;
}

SensorSummary SensorWatch::summary(const Context& context) const {
  const auto levels = tracker_[level];
  const Against first = tracker_.baseline();
  const Strictness strictness = rules(context)[level];
  SensorSummary summary;
  summary.state = state();
  if (levels.reference(first, 0).armed()) {
    // The keenest windows are the first to stop crossing, so their mean has the least wear in it.
    const std::size_t keenest = levels.scale_that_shows(0, first, strictness);
    summary.baseline = in_own_units(level, levels.centre(first, keenest));
    summary.baseline_distance = distance_from(first, *summary.baseline);
  }
  if (armed()) {
    const std::size_t keenest = levels.scale_that_shows(0, Against::present, strictness);
    summary.detectable_shift = unit_ * levels.limit(Against::present, keenest, strictness);
  }
  return summary;
}

}  // namespace pairstream::drift
