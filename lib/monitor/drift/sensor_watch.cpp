#include "monitor/drift/sensor_watch.hpp"

namespace pairstream::drift {
namespace {

/// Changes that are too small to matter: in mean swings, and as a share of the root of a roughness
/// or spread. They are about a third of a standard deviation, and an eighth of the amplitude.
constexpr float smallest_shift = 0.4F;
constexpr float smallest_rescaling = 0.06F;
/// A sparse or coarse sensor may put this many more events in a window than it ever has.
constexpr float chance_events = 8;
/// Until a sensor has moved many times this often, little is known of how often it does.
constexpr float telling_moves = 8;
/// Nor does one quantum mean much, until it has held still for about this many blocks.
constexpr float telling_blocks = 128;
/// Sizes have longer tails than levels, the spread's most of all, and pay for it in surprise.
constexpr float roughness_skew = 1;
constexpr float spread_skew = 4;

}  // namespace

void SensorWatch::bridge_gap(std::uint64_t gap) {
  constexpr double long_gap_readings = 8;
  if (static_cast<double>(gap) > long_gap_readings * rows_per_reading_) conditioner_.interrupt();
  if (silence_.alarmed()) tracker_.interrupt();
}

Signal SensorWatch::end_block(const Context& context) {
  // A running mean that one long gap moves only a little.
  const double rows = static_cast<double>(context.row - block_row_) / block_readings;
  rows_per_reading_ += (std::min(rows, 4 * rows_per_reading_) - rows_per_reading_) / 16;
  block_row_ = context.row;

  if (unit_ == 0 && sums_[spread] > 0) unit_ = conditioner_.step();
  const double divisor = unit_ > 0 ? unit_ * block_readings : 1;
  const auto mean = [&](Feature feature) {
    constexpr double farthest = 1e30;
    return std::min(std::max(sums_[feature] / divisor, -farthest), farthest);
  };
  // Sizes are skewed, and their roots nearly symmetric.
  const std::array means{mean(level), std::sqrt(mean(roughness)), std::sqrt(mean(spread))};
  sums_ = {};
  summed_ = 0;
  return tracker_.add(means, {context.fading * block_readings, context.sensor_surprise}, context,
                      [&] { return rules(context); });
}

double SensorWatch::in_own_units(Feature feature, double value) const {
  return feature == level ? conditioner_.zero() + unit_ * value : unit_ * value * value;
}

SensorWatch::Rules SensorWatch::rules(const Context& context) const {
  const auto usual = [&](Feature feature) {
    return static_cast<float>(tracker_[feature].centre(Against::present));
  };
  const auto quantum = static_cast<float>(unit_ > 0 ? conditioner_.quantum() / unit_ : 0);
  const float grain = chance_events * quantum / (window_blocks * block_readings);
  const float doubt = telling_moves * quantum / static_cast<float>(conditioner_.moves() + 1);
  const float baseline_blocks = tracker_[level].reference(tracker_.baseline(), 0).count;
  const float youth = telling_blocks * quantum / (baseline_blocks + 1);
  const bool habitual = tracker_.habitual(context);
  const auto rule = [&](float floor, float events, float skew) {
    return Strictness{context.sensor_surprise, skew, floor, events, habitual};
  };
  // An event is two steps, one out and one back.
  return {rule(std::max(smallest_shift * usual(spread) * usual(spread), std::min(doubt, youth)),
               grain, 0),
          rule(std::max(smallest_rescaling * usual(roughness), doubt), 2 * grain, roughness_skew),
          rule(std::max(smallest_rescaling * usual(spread), doubt), 2 * grain, spread_skew)};
}

float SensorWatch::strength(const Context& context) const {
  return tracker_.strongest(rules(context)).excess;
}

Finding SensorWatch::accept(const Context& context) {
  const Rules strictness = rules(context);
  const Strongest found = tracker_.strongest(strictness);
  const bool stuck = repeats_.alarmed() || repeats_.suspicious();
  const Finding finding = stuck ? describe_stuck() : describe(found, strictness);
  if (stuck) {
    tracker_.start_regime(level, std::numeric_limits<float>::max(), strictness, context);
  } else if (finding.kind == DriftKind::level) {
    tracker_.start_regime(level, std::abs(finding.after - finding.before) / unit_, strictness,
                          context);
  } else {
    const auto channel = tracker_[found.feature];
    const double size = channel.mean_of(channel.changed_stretch(found.scale)) -
                        channel.centre(Against::present, found.scale);
    tracker_.start_regime(found.feature, std::abs(size), strictness, context);
  }
  conditioner_.catch_up();
  sums_ = {};
  summed_ = 0;
  return finding;
}

}  // namespace pairstream::drift
