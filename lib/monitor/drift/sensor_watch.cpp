#include "monitor/drift/sensor_watch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace pairstream::drift {

using multiscale::Series;
using multiscale::Stretch;
using simd::block_rows;
namespace held = simd::feature_field;

namespace {

/// Windows of 16 to 4,096 readings for the level. Longer ones than 1,024 would show only changes of
/// size that are too small to report.
constexpr std::array<multiscale::Layout, most_features> sensor_layouts{
    {{block_rows, 9}, {block_rows, 7}, {block_rows * simd::blocks_per_spread_block, 5}}};

}  // namespace

SensorWatch::SensorWatch(std::size_t dimension, const Context& context)
    : sensors_(dimension),
      memory_(dimension, held::size),
      regimes_(dimension, sensor_layouts),
      block_(dimension, simd::block_field::size) {
  const Rules rules = common_rules(context);
  for (std::size_t f = 0; f < most_features; ++f)
    screens_[f] = multiscale::screen_for(rules[f], sensor_layouts[f].block_length);
  std::ranges::fill(block_.values(), no_value);
  suspects_.reserve(most_features * dimension);
}

void SensorWatch::update(Rows block, const Context& context, News& news) {
  const bool whole = block.size() == block_rows;
  const float cap_power = context.constants->cap_sigmas * context.constants->cap_sigmas;
  for (std::size_t j = 0; j < sensors_.size(); ++j) {
    const Column column{&block.values()[j], block.width(), &block_(j, 0), block_.tile()};
    const float jump_power = cap_power * memory_(j, held::move_power);
    if (!whole || !sensors_[j].intake.take_quickly(column, jump_power))
      take_slowly(j, block, jump_power, context, news);
  }
  advance_windows(context);
  if (!regimes_.departures().empty()) test_returns(news);
  if (!suspects_.empty() && !context.known_good) test_windows(context, news);
  const float least_jump = 0.45F * context.caution * context.constants->smallest_jump;
  for (std::size_t j = 0; j < sensors_.size(); ++j) {
    Sensor& sensor = sensors_[j];
    if (context.block() % 4 == 0) sensor.extremes.learn(series(j, level), context.known_good);
    // A cheap filter: any jump separates these two blocks by about half of the smallest jump.
    const float gap = regimes_[level].block(j, 0, 0) - regimes_[level].block(j, 1, 6);
    if (gap * gap > least_jump * least_jump * sensor.noise.swing_power && !context.known_good)
      test_jump(j, context, news);
    if (sensor.intake.taken >= std::max(sensor.review_at, first_review)) review(j, context, news);
  }
}

void SensorWatch::take_slowly(std::size_t j, Rows block, float jump_power, const Context& context,
                              News& news) {
  Sensor& sensor = sensors_[j];
  const Runs& silence = sensor.intake.silence;
  if (block.size() < block_rows) block_.fill(j, no_value);
  for (std::size_t i = 0; i < block.size(); ++i) {
    const std::uint64_t gap = silence.length;
    const Taken taken = sensor.intake.take(block[i][j], jump_power, context);
    block_(j, simd::block_field::readings + i) = taken.value;
    block_(j, simd::block_field::steps + i) = taken.step;
    if (silence.length == 0 && silence.count > 1 && !taken.spoke && !taken.long_gap)
      sensor.gaps += gap;
    if (!taken.is_notable()) continue;
    Context now = context;
    now.row -= block.size() - 1 - i;
    act_on(taken, j, now, news);
  }
}

void SensorWatch::act_on(const Taken& taken, std::size_t j, const Context& context, News& news) {
  const Sensor& sensor = sensors_[j];
  const Intake& intake = sensor.intake;
  if (taken.fell_silent) {
    const auto age = static_cast<double>(intake.silence.length);
    news.findings.push_back({.source = {Aspect::silence, j},
                             .kind = DriftKind::gaps,
                             .onset = onset_of(age, context.row)});
  }
  if (taken.spoke) news.returns.emplace_back(Aspect::silence, j);
  if (taken.moved) news.returns.emplace_back(Aspect::repeats, j);
  // No window may span an outage, or hold the repeats that a discrete sensor gave before it stuck.
  if (taken.spoke || (taken.moved && intake.is_discrete)) {
    regimes_.interrupt(j, all_scales);
  } else if (taken.long_gap || taken.moved) {
    regimes_.interrupt(j, Extremes::scales);
  }
  if (taken.recast) {
    if (away(j)) news.returns.emplace_back(Aspect::readings, j);
    regimes_.stay(j);
    sensors_[j].home = {};
    restart(j);
  }
  if (taken.opened) start_features(j, 1, block_rows);

  if (taken.rests && sensor.home.per_unit == 0 && intake.last == sensor.home.mean && away(j)) {
    return_to_rest(j, context, news);
  } else if (taken.stuck) {
    news.findings.push_back(describe_stuck(j, context));
  } else if (taken.left_rest) {
    leave(describe_left_rest(j, context), level, 0, 1, context, news);
  }
}

void SensorWatch::advance_windows(const Context& context) {
  simd::add_features(block_, memory_, {context.constants->cap_sigmas, context.constants->streak},
                     regimes_[level].table(), regimes_[roughness].table(),
                     regimes_[spread].table());
  suspects_.clear();
  multiscale::Learning learning = context.learning(block_rows);
  regimes_[roughness].advance(context.block(), learning, screens_[roughness], suspects_);
  learning.restless = context.constants->restless;
  regimes_[level].advance(context.block(), learning, screens_[level], suspects_);
  if (constexpr std::size_t every = simd::blocks_per_spread_block; context.block() % every == 0) {
    regimes_[spread].advance(context.block() / every, context.learning(block_rows * every),
                             screens_[spread], suspects_);
  }
}

void SensorWatch::test_windows(const Context& context, News& news) {
  std::ranges::sort(suspects_);
  suspects_.erase(std::ranges::unique(suspects_).begin(), suspects_.end());
  const std::size_t due = std::countr_zero(context.block()) + 1;
  for (const std::size_t j : suspects_) {
    Runs& repeats = sensors_[j].intake.repeats;
    const Alarm alarm = strongest(j, due, context);
    if (alarm.excess <= 1 || repeats.alarmed) continue;
    if (repeats.suspicious()) {
      repeats.alarmed = true;
      news.findings.push_back(describe_stuck(j, context));
    } else if (const Finding finding = describe_alarm(j, alarm, context);
               !is_held_back(finding, context)) {
      const Series changed = series(j, alarm.feature);
      leave(finding, alarm.feature, changed.reference(alarm.stretch).mean,
            changed.mean(changed.changed_stretch(alarm.stretch)), context, news);
    }
  }
}

void SensorWatch::test_jump(std::size_t j, const Context& context, News& news) {
  const Series levels = series(j, level);
  const float limit = jump_limit(j, context);
  const Intake& intake = sensors_[j].intake;
  if (!Extremes::has_jumped(levels, limit, sensors_[j].noise.wildness > 0.005F) ||
      intake.repeats.alarmed)
    return;
  const float before = Extremes::level_before(levels);
  const float after = levels.mean(Extremes::after);
  const Range range = sensors_[j].extremes.range();
  // A return from an excursion that was too short to report is not a jump.
  const float margin = context.caution * context.constants->jump_margin * range.width();
  if (range.distance_to(after) < std::max(margin, range.distance_to(before))) return;
  Finding finding = describe_level(j, intake.in_own_units(before), intake.in_own_units(after),
                                   levels.length({0, multiscale::kept_blocks}), context);
  finding.strength = std::min(std::abs(after - before) / limit, past_any_limit);
  if (!is_held_back(finding, context)) leave(finding, level, before, after, context, news);
}

void SensorWatch::finish(const Context& context, News& news) const {
  for (std::size_t j = 0; j < sensors_.size(); ++j) {
    Alarm alarm = strongest(j, all_scales, context);
    for (Stretch last{0, 2}; last.blocks < multiscale::window_blocks; ++last.blocks) {
      const float excess = series(j, level).excess(last, rules(j, context)[level]);
      if (excess > alarm.excess) alarm = {level, last, excess};
    }
    if (alarm.excess > 1 && !sensors_[j].intake.repeats.alarmed)
      news.findings.push_back(describe_alarm(j, alarm, context));
  }
}

void SensorWatch::test_returns(News& news) {
  for (std::size_t i = regimes_.departures().size(); i-- > 0;) {
    const std::size_t j = regimes_.departures()[i].lane;
    if (regimes_.is_due(regimes_.departures()[i]) && sensors_[j].home.per_unit > 0 &&
        regimes_.weigh_return(j, conversion(j)))
      go_home(j, news);
  }
}

void SensorWatch::go_home(std::size_t j, News& news) {
  // The weight, in readings, of the features' running means when they are set from the references.
  constexpr float resumed_readings = 64;
  const Conversion to_home = conversion(j);
  regimes_.go_home(j);
  const Home home = std::exchange(sensors_[j].home, {});
  const double moves = memory_(j, held::move_power) * to_home.gain * to_home.gain;
  const float steps = series(j, roughness).reference(0).mean;
  reopen(j);
  sensors_[j].intake.resume(home.origin, home.per_unit, home.is_discrete);
  start_features(j, home.is_discrete ? static_cast<float>(std::min(moves, 1e12)) : steps,
                 resumed_readings);
  memory_(j, held::readings) = resumed_readings;
  memory_(j, held::recent_mean) = memory_(j, held::last);
  memory_(j, held::step_power) = steps;
  memory_(j, held::swing_power) = series(j, spread).reference(0).mean;
  memory_(j, held::wildness) = home.wildness;
  memory_(j, held::steps) = home.steps;
  news.returns.emplace_back(Aspect::readings, j);
}

void SensorWatch::return_to_rest(std::size_t j, const Context& context, News& news) {
  Intake& intake = sensors_[j].intake;
  regimes_.stay(j);
  sensors_[j].home = {};
  news.returns.emplace_back(Aspect::readings, j);
  // A young sensor that was constant, varied and is constant again has a duty cycle. The varying
  // state is more informative, so it becomes the baseline, and the constant is treated as stuck.
  intake.repeats.alarmed =
      intake.is_open() && (context.known_good || context.may_show_new_states());
  if (intake.repeats.alarmed) {
    news.findings.push_back(describe_stuck(j, context));
  } else {
    restart(j);
    intake.opening.hold(intake.last, Opening::shortest_rest);
  }
}

void SensorWatch::leave(const Finding& finding, std::size_t feature, float before, float after,
                        const Context& context, News& news) {
  const std::size_t j = finding.source.sensor;
  Sensor& sensor = sensors_[j];
  const Intake& intake = sensor.intake;
  if (feature == level && sensor.home.per_unit > 0 && intake.is_open() &&
      regimes_.leads_home(j, intake.in_units(finding.after - intake.origin), conversion(j))) {
    go_home(j, news);
    return;
  }
  if (!away(j)) sensor.home = present_baseline(j, context);
  regimes_.leave(j, feature, before, after, rules(j, context));
  news.findings.push_back(finding);
  if (finding.creeps) {
    // A gradual change has no new level to learn, so the references absorb it instead.
    regimes_[level].trust(j);
    constexpr std::uint64_t shortest_creep = 8192;
    sensor.creeping_until =
        intake.taken + std::max(shortest_creep, 2 * (context.row - finding.onset));
  } else {
    restart(j);
  }
}

void SensorWatch::restart(std::size_t j) {
  regimes_.restart(j);
  reopen(j);
}

void SensorWatch::reopen(std::size_t j) {
  Sensor& sensor = sensors_[j];
  sensor.intake.reopen();
  sensor.extremes = {};
  sensor.review_at = 0;
  sensor.creeping_until = 0;
  block_.fill(j, no_value);
}

void SensorWatch::start_features(std::size_t j, float move_power, float moves) {
  const Intake& intake = sensors_[j].intake;
  memory_.fill(j, 0);
  memory_(j, held::last) = intake.in_units(intake.last - intake.origin);
  memory_(j, held::before_last) = intake.in_units(intake.previous - intake.origin);
  memory_(j, held::move_power) = move_power;
  memory_(j, held::moves) = moves;
}

Conversion SensorWatch::conversion(std::size_t j) const {
  const Sensor& sensor = sensors_[j];
  return {sensor.home.per_unit / sensor.intake.per_unit,
          (sensor.intake.origin - sensor.home.origin) * sensor.home.per_unit};
}

void SensorWatch::interrupt() {
  // A break in a cycle shows only in windows so long that the cycle cancels out in them.
  constexpr std::size_t first_long_scale = 4;
  for (std::size_t j = 0; j < sensors_.size(); ++j)
    regimes_[level].interrupt(j, first_long_scale, all_scales);
}

void SensorWatch::locate(Footprint& footprint) const {
  footprint.add(sensors_);
  footprint.add(memory_.values());
  footprint.add(block_.values());
  for (const Feature feature : {level, roughness, spread}) {
    // The finest scales are the ones that most blocks reach.
    const simd::LaneTable& table = regimes_[feature].table();
    const std::size_t scales = feature == spread ? 1 : 3;
    footprint.add(table.values().first(scales * simd::scale_field::size * table.tile()));
  }
}

void SensorWatch::inherit(const SensorWatch& old, ColumnMap columns) {
  state_changed_at_ = old.state_changed_at_;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (const auto source = columns[j]) {
      sensors_[j] = old.sensors_[*source];
      memory_.copy(j, old.memory_, *source);
      regimes_.inherit(j, old.regimes_, *source);
    }
  }
}

std::optional<float> SensorWatch::take_gap_share(std::size_t j) {
  Sensor& sensor = sensors_[j];
  const std::uint64_t count = sensor.intake.silence.count;
  const auto readings = static_cast<float>(count - std::exchange(sensor.gaps_counted, count));
  const auto gaps = static_cast<float>(std::exchange(sensor.gaps, 0));
  return readings > 0 ? std::optional(gaps / (gaps + readings)) : std::nullopt;
}

std::pair<std::uint32_t, std::uint32_t> SensorWatch::take_sides(std::size_t j) {
  const auto take = [&](std::size_t field) {
    const float bits = std::exchange(memory_(j, field), 0);
    return bits >= 0 && bits < 0x1p24F ? static_cast<std::uint32_t>(bits) : 0;
  };
  return {take(held::above), take(held::below)};
}

}  // namespace pairstream::drift
