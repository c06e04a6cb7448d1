#include "monitor/drift/sensor_watch.hpp"

#include <cmath>

namespace pairstream::drift {
namespace {

TUNE(smallest_shift, 0.4);
TUNE(smallest_rescaling, 0.1);
TUNE(grain_events, 6);
TUNE(level_relief, 0);
TUNE(other_extra, 0);

constexpr std::uint64_t shortest_stuck_run = 16;
constexpr std::uint64_t shortest_silence = 32;
/// Keeps the difference of two readings, and the sum of a block, finite.
constexpr double largest_reading = 1e300;
/// A Gaussian's standard deviation over its mean absolute deviation.
constexpr double sigma_per_swing = 1.2533;

}  // namespace

SensorWatch::Signal SensorWatch::update(double reading, const Context& context) {
  swing_ = 0;
  if (std::isnan(reading)) {
    conditioner_.hold();
    if (context.learning) {
      silence_.learn();
      return Signal::none;
    }
    return silence_.extend(shortest_silence, context.sensor_surprise) ? Signal::silent
                                                                      : Signal::none;
  }
  reading = std::min(std::max(reading, -largest_reading), largest_reading);
  const std::uint64_t gap = silence_.length() + 1;
  silence_.end(context.row, context.false_alarm_rows);
  if (reading != conditioner_.last()) {
    repeats_.end(context.row, context.false_alarm_rows);
  } else if (context.learning) {
    repeats_.learn();
  } else if (repeats_.extend(shortest_stuck_run, context.sensor_surprise)) {
    return Signal::changed;
  } else if (repeats_.alarmed()) {
    return Signal::none;
  }
  const Conditioner::Features now = conditioner_.add(reading, gap);
  if (!conditioner_.primed()) {
    zero_ = conditioner_.median();
    block_row_ = context.row;
    return Signal::none;
  }
  swing_ = now.swing;
  sums_[level] += now.level - zero_;
  sums_[roughness] += now.roughness;
  sums_[spread] += std::abs(now.swing);
  return ++summed_ < block_readings ? Signal::none : end_block(context);
}

SensorWatch::Signal SensorWatch::end_block(const Context& context) {
  const double rows = static_cast<double>(context.row - block_row_) / block_readings;
  rows_per_reading_ += (std::min(rows, 4 * rows_per_reading_) - rows_per_reading_) / 16;
  block_row_ = context.row;
  if (unit_ == 0 && sums_[spread] > 0) unit_ = conditioner_.step();
  const double divisor = unit_ > 0 ? unit_ * block_readings : 1;
  const auto rules = strictness(context);
  bool passed = false;
  for (std::size_t f = 0; f < features; ++f) {
    passed = channels_[f].add(sums_[f] / divisor, rules[f]) || passed;
  }
  sums_ = {};
  summed_ = 0;
  if (is_back(context)) return Signal::recovered;
  if (!passed) return Signal::none;
  if (away() && is_homeward(context) && departure_.wait(channels_[level].blocks())) {
    return Signal::none;
  }
  return Signal::changed;
}

bool SensorWatch::is_back(const Context& context) {
  if (!departure_.due(channels_[level].blocks())) return false;
  const auto rules = strictness(context);
  float farthest = 0;
  for (std::size_t f = 0; f < features; ++f) {
    farthest = std::max(farthest, channels_[f].home_excess(departure_.scale(), rules[f]));
  }
  if (!departure_.weigh(farthest)) return false;
  const bool habit = departure_.come_back(context.row, context.false_alarm_rows);
  for (auto& channel : channels_) channel.go_home(habit);
  return true;
}

// Judged on the feature in which the present regime lies farthest from the baseline.
bool SensorWatch::is_homeward(const Context& context) const {
  const auto rules = strictness(context);
  const Stretch window{strongest(context).excess.scale};
  double farthest = 0;
  bool homeward = false;
  for (std::size_t f = 0; f < features; ++f) {
    const auto& channel = channels_[f];
    const double was = channel.trusted_mean() - channel.home_mean();
    const double is = channel.mean_of(window) - channel.home_mean();
    const std::size_t k = departure_.scale();
    const double distance = std::abs(was) / channel.limit(channel.home(k), k, rules[f]);
    if (distance < farthest) continue;
    farthest = distance;
    homeward = std::abs(is) < std::abs(was);
  }
  return homeward;
}

std::array<Strictness, SensorWatch::features> SensorWatch::strictness(
    const Context& context) const {
  const auto usual = [&](Feature feature) {
    return static_cast<float>(away() ? channels_[feature].home_mean()
                                     : channels_[feature].trusted_mean());
  };
  const double quantum = unit_ > 0 ? conditioner_.step() * conditioner_.idleness() / unit_ : 0;
  const auto grain = static_cast<float>(grain_events * quantum / (window_blocks * block_readings));
  const float fading = context.fading * block_readings;
  const float surprise = context.sensor_surprise;
  return {
      {{surprise - level_relief, fading, smallest_shift * usual(spread), grain, context.learning},
       {surprise + other_extra, fading, smallest_rescaling * usual(roughness), 2 * grain,
        context.learning},
       {surprise + other_extra, fading, smallest_rescaling * usual(spread), 2 * grain,
        context.learning}}};
}

SensorWatch::Strongest SensorWatch::strongest(const Context& context) const {
  const auto rules = strictness(context);
  Strongest best;
  for (const Feature feature : {level, roughness, spread}) {
    const Excess excess = channels_[feature].strongest(rules[feature]);
    if (excess.ratio > best.excess.ratio) best = {feature, excess};
  }
  return best;
}

float SensorWatch::strength(const Context& context) const {
  return strongest(context).excess.ratio;
}

Finding SensorWatch::accept(const Context& context) {
  const bool stuck = repeats_.alarmed() || repeats_.suspicious();
  const Finding finding = stuck ? describe_stuck() : describe(context);
  const Strongest found = strongest(context);
  const bool leaving = !away();
  for (auto& channel : channels_) channel.restart(leaving);
  if (leaving) {
    const bool shifted = finding.kind == DriftKind::level;
    const double size = std::abs(finding.after - finding.before) / unit_;
    const std::size_t scale =
        shifted ? channels_[level].scale_that_shows(size, strictness(context)[level])
                : found.excess.scale;
    departure_.leave(stuck ? 0 : scale);
  }
  departure_.stop_waiting();
  conditioner_.catch_up();
  sums_ = {};
  summed_ = 0;
  return finding;
}

Finding SensorWatch::describe_stuck() const {
  return {.kind = DriftKind::stuck,
          .strength = std::numeric_limits<float>::max(),
          .age = rows_of(repeats_.length() + 1),
          .before = zero_ + unit_ * channels_[level].trusted_mean(),
          .after = conditioner_.last()};
}

Finding SensorWatch::describe(const Context& context) const {
  const auto [feature, excess] = strongest(context);
  const auto rules = strictness(context);
  const std::size_t k = excess.scale;
  const auto creep = channels_[feature].creep(k);
  const Stretch stretch = creep ? Stretch{k} : channels_[feature].changed_stretch(k);
  const auto before = [&](Feature f) { return channels_[f].trusted_mean(k); };
  const auto after = [&](Feature f) { return channels_[f].mean_of(stretch); };
  const auto excess_of = [&](Feature f) { return channels_[f].excess_at(k, rules[f]); };

  Finding finding{.strength = excess.ratio,
                  .age = rows_of(creep.value_or(stretch.length()) * block_readings)};
  const double shift = std::abs(after(level) - before(level));
  const double travel =
      excess_of(roughness) > 0.5
          ? std::abs(after(roughness) - before(roughness)) * stretch.length() * block_readings
          : 0;
  const double widening = after(spread) - before(spread);
  const bool jumped =
      widening > 0 && shift > 0.7 * widening && stretch.length() <= 16 && shift > 0.4 * travel;
  const double rougher = std::log(after(roughness) / before(roughness));
  const double wider = std::log(after(spread) / before(spread));
  if (jumped || (feature == level && (shift > 0.4 * travel || excess_of(roughness) < 1))) {
    finding.before = zero_ + unit_ * before(level);
    finding.after = conditioner_.lagging() ? conditioner_.median() : zero_ + unit_ * after(level);
  } else if (std::abs(rougher - wider) > 0.6 * std::max(std::abs(rougher), std::abs(wider)) &&
             (feature == roughness)) {
    finding.kind = DriftKind::dynamics;
    finding.before = unit_ * before(roughness);
    finding.after = unit_ * after(roughness);
  } else {
    finding.kind = DriftKind::spread;
    const Feature shown = feature == level ? spread : feature;
    finding.before = unit_ * sigma(false);
    finding.after = before(shown) > 0 ? finding.before * after(shown) / before(shown)
                                      : unit_ * sigma_per_swing * after(spread);
  }
  if (creep) {
    if (finding.kind == DriftKind::level) finding.kind = DriftKind::wear;
    const double so_far = before(feature) - channels_[feature].home_mean();
    finding.continues = away() && so_far * (after(feature) - before(feature)) > 0;
  }
  return finding;
}

// The variance of a reading is that of its swing plus that of the mean that it swings about.
double SensorWatch::sigma(bool at_home) const {
  const auto& levels = channels_[level];
  const double swing = at_home ? channels_[spread].home_mean() : channels_[spread].trusted_mean();
  const double slow = (at_home ? levels.home(1) : levels.trusted(1)).variance;
  return std::hypot(sigma_per_swing * swing, std::sqrt(slow));
}

std::uint64_t SensorWatch::rows_of(std::uint64_t readings) const {
  return static_cast<std::uint64_t>(
      std::llround(static_cast<double>(readings) * rows_per_reading_));
}

std::uint64_t SensorWatch::longest_window() const {
  std::uint64_t longest = 0;
  for (std::size_t k = 0; k < scales; ++k) {
    if (channels_[level].trusted(k).armed()) longest = Stretch{k}.length() * block_readings;
  }
  return longest;
}

SensorSummary SensorWatch::summary(const Context& context) const {
  const auto& levels = channels_[level];
  SensorSummary summary;
  if (armed()) summary.state = SensorState::steady;
  if (away()) summary.state = SensorState::drifted;
  if (repeats_.alarmed()) summary.state = SensorState::stuck;
  if (silence_.alarmed()) summary.state = SensorState::silent;
  if (!armed() && !away()) return summary;
  const double baseline = away() ? levels.home_mean() : levels.trusted_mean();
  summary.baseline = zero_ + unit_ * baseline;
  Stretch recent{4};
  while (recent.scale > 0 && !levels.has(recent)) --recent.scale;
  const double now =
      levels.has(recent) ? zero_ + unit_ * levels.mean_of(recent) : conditioner_.median();
  const double sd = sigma(away()) > 0 ? unit_ * sigma(away()) : conditioner_.step();
  summary.baseline_distance = sd > 0 ? std::abs(now - *summary.baseline) / sd : 0;
  if (!armed()) return summary;
  float tightest = std::numeric_limits<float>::infinity();
  for (std::size_t k = 0; k < scales; ++k) {
    tightest = std::min(tightest, levels.limit(levels.trusted(k), k, strictness(context)[level]));
  }
  summary.detectable_shift = unit_ * tightest;
  return summary;
}

}  // namespace pairstream::drift
