#include "state/upgrade/drift.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <string>
#include <vector>

#include "pairstream/errors.hpp"
#include "state/upgrade/drift_format_1.hpp"
#include "state/upgrade/upgrade.hpp"

// The windows of each level and of each pair carry over as they are. The roughness and the spread
// are now squares, so only their means carry over, with a wide margin that fades as more is
// learned.
namespace pairstream::state {
namespace {

using format_1::Sensor;

/// Count, mean, variance, stride and peak.
using Moments = std::array<float, 5>;

constexpr std::array<std::size_t, 3> sensor_scales{9, 7, 5};
constexpr std::size_t pair_scales = 2;
enum OldFeature : std::size_t { old_level, old_roughness, old_spread };
enum AspectCode : std::uint8_t { of_readings = 0, of_repeats = 1, of_silence = 2, of_relation = 4 };
/// A mean square over the square of a mean size, for Gaussian values.
constexpr double power_per_size = std::numbers::pi / 2;

float to_float(double value) {
  return static_cast<float>(std::abs(value) < 1e16 ? value : std::copysign(1e16, value));
}

/// A list of records, as one array for each member.
class Columns {
 public:
  template <class T>
  void add(const std::string& name, T value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    Bytes& column = columns_[name];
    column.insert(column.end(), bytes.begin(), bytes.end());
  }
  void add_flag(const std::string& name, bool value) { add<std::uint8_t>(name, value ? 1 : 0); }

  void put(FieldMap& fields, const std::string& at) const {
    for (const auto& [name, column] : columns_) fields.put(at + name, column);
  }

 private:
  std::map<std::string, Bytes> columns_;
};

/// The same fields for each of some lanes, in tiles of 1, 4, 8 or 16 lanes.
class Tiles {
 public:
  Tiles(std::size_t lanes, std::size_t fields)
      : tile_(tile_for(lanes)),
        fields_(fields),
        values_((lanes + tile_ - 1) / tile_ * tile_ * fields) {}

  void set(std::size_t lane, std::size_t first_field, std::span<const float> values) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values_[(lane / tile_ * fields_ + first_field + i) * tile_ + lane % tile_] = values[i];
  }
  [[nodiscard]] ByteView bytes() const { return std::as_bytes(std::span(values_)); }

 private:
  static std::size_t tile_for(std::size_t lanes) {
    if (lanes <= 4) return lanes <= 1 ? 1 : 4;
    return lanes <= 24 ? 8 : 16;
  }

  std::size_t tile_;
  std::size_t fields_;
  std::vector<float> values_;
};

/// Each scale has a sum, a weight, a count of blocks, a count of uncrossed windows, eight blocks,
/// and the learned and the trusted moments.
struct ScaleTiles : Tiles {
  static constexpr std::size_t fields = 22;

  ScaleTiles(std::size_t lanes, std::size_t scales) : Tiles(lanes, scales * fields) {}

  void set_moments(std::size_t lane, std::size_t k, const Moments& learned,
                   const Moments& trusted) {
    set(lane, k * fields + 12, learned);
    set(lane, k * fields + 17, trusted);
  }
};

template <std::size_t Lanes>
Moments moments_of(const format_1::References<Lanes>& old, double offset = 0) {
  return {old.count[0], to_float(old.mean[0] + offset), old.variance[0], old.stride[0],
          old.peak[0]};
}

/// The first feature of a tracker, with `offset` added.
void copy_windows(const auto& tracker, double offset, std::size_t scales, std::size_t lane,
                  ScaleTiles& tiles) {
  for (std::size_t k = 0; k < scales; ++k) {
    const auto& old = tracker.scales[k];
    std::array<float, 10> fields{
        static_cast<float>(std::min<std::uint64_t>(tracker.blocks >> k, 64)),
        static_cast<float>(old.uncrossed[0])};
    for (std::size_t b = 0; b < old.blocks.size(); ++b)
      fields[2 + b] = to_float(old.blocks[b][0] + offset);
    tiles.set(lane, k * ScaleTiles::fields + 2, fields);
    tiles.set_moments(lane, k, moments_of(old.learned, offset), moments_of(old.trusted, offset));
  }
}

void add_departure(Columns& columns, std::size_t lane, std::size_t feature, std::size_t scale,
                   double centre, double reach) {
  columns.add<std::uint64_t>("departures.lane", lane);
  columns.add<std::uint64_t>("departures.feature", feature);
  columns.add<std::uint64_t>("departures.scale", scale);
  columns.add("departures.centre", to_float(centre));
  columns.add("departures.reach", to_float(reach));
}

void add_home(Columns& columns, const Moments& moments) {
  constexpr std::array names{"count", "mean", "variance", "stride", "peak"};
  for (std::size_t i = 0; i < names.size(); ++i)
    columns.add(std::string("homes.") + names[i], moments[i]);
}

/// The sources that have changed and not returned, each as (aspect, sensor, other sensor).
using OpenSources = std::vector<std::array<std::size_t, 3>>;

/// One regime of an old sensor: the present one, or the first baseline while it is away.
struct OldRegime {
  const Sensor& sensor;
  bool is_home;

  [[nodiscard]] const format_1::References<4>& references(std::size_t k) const {
    return is_home ? sensor.tracker.scales[k].home : sensor.tracker.scales[k].trusted;
  }
  [[nodiscard]] double offset(OldFeature feature) const {
    const format_1::Bounds& bounds = sensor.tracker.bounds[feature];
    return is_home ? bounds.home_origin : bounds.origin;
  }
  [[nodiscard]] double origin() const { return sensor.zero + sensor.unit * offset(old_level); }
  [[nodiscard]] bool has_moved() const {
    return sensor.unit > 0 && references(0).count[0] > 0 && references(0).variance[0] > 0;
  }
  [[nodiscard]] bool is_discrete() const { return sensor.step < 0.9 * sensor.move; }

  /// The level that format 1 gave as the baseline: the mean of the scale with the tightest limit.
  [[nodiscard]] float baseline(double surprise) const {
    const double floor = 0.4 * std::pow(offset(old_spread) + references(0).mean[old_spread], 2);
    Moments keenest = moments_of(references(0));
    double tightest = HUGE_VAL;
    double tail = 0;
    for (std::size_t k = 0; k < sensor.tracker.scales.size(); ++k) {
      const Moments moments = moments_of(references(k));
      const auto [count, mean, variance, stride, peak] = moments;
      const double length = std::exp2(k);
      const double sigma = std::sqrt(variance);
      const double freedom = 1 + 0.75 * count * (variance > 2 * stride ? stride / variance : 0.5);
      const double own = std::max(surprise - 1.3 * std::log(length), 0.0);
      const double sigmas = std::sqrt(std::max({9.0, (freedom + 2) * std::expm1(2 * own / freedom),
                                                2 * (own + 5.5 / std::sqrt(length))}));
      tail =
          std::max(tail, 3 * length * (peak - (std::sqrt(2 * std::log(freedom)) + 0.25) * sigma));
      const double limit = std::max(std::max(sigmas * sigma, 1.5 * peak) + tail / length, floor);
      if (count >= 12 && limit < tightest) {
        tightest = limit;
        keenest = moments;
      }
    }
    return keenest[1];
  }

  /// The mean square of the steps or the swings. Format 1 kept a mean of roots, which
  /// underestimates it, and more so for swings.
  [[nodiscard]] double power(OldFeature size) const {
    const double root = offset(size) + references(0).mean[size];
    return power_per_size * std::pow(root, 4) * (size == old_spread ? 1.15 : 1.1);
  }
  [[nodiscard]] Moments size_moments(OldFeature size, std::size_t k) const {
    const std::size_t old_scale = size == old_spread ? k + 2 : k;
    const format_1::References<4>& old = references(old_scale);
    const double mean = power(size);
    if (is_discrete() || old.count[size] < 12) return {};
    // A power's relative standard deviation is four times that of its fourth root.
    const double root = offset(size) + old.mean[size];
    const double variance = mean * mean * (16 * old.variance[size] / (root * root) + 0.01);
    return {std::min(old.count[size], 64.F), to_float(mean), to_float(variance),
            to_float(variance / 2), 0};
  }
};

class SensorUpgrade {
 public:
  SensorUpgrade(std::size_t dimension, double false_alarm_rows, OpenSources& open)
      : surprise_(std::log(7.5 * false_alarm_rows * static_cast<double>(dimension)) - 1.5),
        open_(open),
        memory_(dimension, 13),
        windows_{ScaleTiles(dimension, sensor_scales[0]), ScaleTiles(dimension, sensor_scales[1]),
                 ScaleTiles(dimension, sensor_scales[2])} {}

  void add(std::size_t j, const Sensor& sensor) {
    // In format 1 a stuck sensor left its baseline. In format 2 it stays, and repeats are skipped.
    const bool stuck = sensor.repeats.alarmed != 0;
    const bool away = sensor.tracker.away != 0 && !stuck;
    const OldRegime present{sensor, stuck && sensor.tracker.away != 0};
    if (away) open_.push_back({of_readings, j, j});
    if (stuck) open_.push_back({of_repeats, j, j});
    if (sensor.silence.alarmed != 0) open_.push_back({of_silence, j, j});
    add_intake(present);
    if (present.has_moved()) add_windows(j, present);
    add_home_of(j, {sensor, true}, away);
  }

  void put(FieldMap& fields, const std::string& at) const {
    columns_.put(fields, at);
    if (any_away_) homes_.put(fields, at);
    fields.put(at + "memory", memory_.bytes());
    for (std::size_t f = 0; f < windows_.size(); ++f)
      fields.put(at + "windows" + std::to_string(f), windows_[f].bytes());
  }

 private:
  void add_intake(const OldRegime& regime) {
    const Sensor& sensor = regime.sensor;
    const bool open = regime.has_moved();
    const bool has_read = sensor.readings > 0;
    const std::uint64_t taken =
        open ? 4 * std::min<std::uint64_t>(sensor.tracker.blocks, 1ULL << 40U) : 0;
    columns_.add("intake.last", has_read ? sensor.last[0] : std::nan(""));
    columns_.add("intake.previous", has_read ? sensor.last[1] : std::nan(""));
    columns_.add("intake.origin", open ? regime.origin() : 0);
    columns_.add("intake.per_unit", open ? 1 / sensor.unit : 0);
    columns_.add("intake.taken", taken);
    columns_.add_flag("intake.has_fallen", open);
    columns_.add_flag("intake.is_discrete", regime.is_discrete());
    columns_.add("intake.pace", sensor.pace >= 1 ? to_float(std::min(sensor.pace, 1e6)) : 1.F);
    columns_.add("intake.shortest_gap", sensor.shortest_gap);
    for (const auto& [name, runs] :
         {std::pair<std::string, format_1::Runs>{"repeats.", sensor.repeats},
          {"silence.", sensor.silence}}) {
      columns_.add(name + "length", runs.length);
      columns_.add(name + "count", runs.count);
      columns_.add(name + "longest", runs.longest);
      columns_.add_flag(name + "alarmed", runs.alarmed != 0);
    }
    columns_.add("opening.rest", sensor.last[0]);
    columns_.add<std::uint64_t>("opening.rest_length",
                                open || !has_read ? 0 : sensor.repeats.length + 1);

    const Moments level = moments_of(regime.references(0));
    const std::array range{level[1] - level[4], level[1] + level[4]};
    for (const char* name : {"recent.present", "recent.later_half"}) columns_.add(name, range);
    for (const char* name : {"recent.swing_power", "recent.next_swing_power"})
      columns_.add(name, to_float(regime.power(old_spread)));
    columns_.add("recent.review_at", open ? taken / 64 * 64 + 64 : 0);
    columns_.add("recent.first_level", level[1]);
    columns_.add("recent.gaps_counted", sensor.silence.count);
  }

  void add_windows(std::size_t j, const OldRegime& regime) {
    const Sensor& sensor = regime.sensor;
    if (!regime.is_home) copy_windows(sensor.tracker, 0, sensor_scales[0], j, windows_[0]);
    // Give every scale the same mean, so that the baseline does not depend on which has the
    // tightest limit.
    const float baseline = regime.baseline(surprise_);
    for (std::size_t k = 0; k < sensor_scales[0]; ++k) {
      Moments trusted = moments_of(regime.references(k));
      const Moments learned =
          regime.is_home ? trusted : moments_of(sensor.tracker.scales[k].learned);
      trusted[1] = baseline;
      windows_[0].set_moments(j, k, learned, trusted);
    }
    for (const OldFeature size : {old_roughness, old_spread}) {
      for (std::size_t k = 0; k < sensor_scales[size]; ++k)
        windows_[size].set_moments(j, k, regime.size_moments(size, k),
                                   regime.size_moments(size, k));
    }
    const auto in_units = [&](double value) {
      return to_float((value - regime.origin()) / sensor.unit);
    };
    const double move =
        std::pow(sensor.move / sensor.unit, 2) * (regime.is_discrete() ? 1 : power_per_size);
    // The last two readings, the counts of readings and moves, the recent mean, and the powers of
    // the moves, of all steps and of the swings.
    memory_.set(
        j, 0,
        std::array{in_units(sensor.last[0]), in_units(sensor.last[1]), 64.F, 64.F,
                   in_units(sensor.level - sensor.swing), to_float(move),
                   to_float(move * sensor.step / sensor.move), to_float(regime.power(old_spread))});
  }

  void add_home_of(std::size_t j, const OldRegime& home, bool away) {
    const Sensor& sensor = home.sensor;
    const bool open = away && home.has_moved();

    const double variance = (home.power(old_spread) + home.references(1).variance[0]) / 1.06;
    homes_.add("home.mean", away ? home.origin() + sensor.unit * home.baseline(surprise_) : 0);
    homes_.add("home.sigma", open ? sensor.unit * std::sqrt(variance) : 0);
    homes_.add("home.origin", open ? home.origin() : 0);
    homes_.add("home.per_unit", open ? 1 / sensor.unit : 0);
    homes_.add_flag("home.is_discrete", open && home.is_discrete());
    if (!away) return;
    any_away_ = true;
    add_departure_of(j, home);
    for (std::size_t k = 0; k < sensor_scales[0]; ++k)
      add_home(columns_, moments_of(home.references(k)));
    for (const OldFeature size : {old_roughness, old_spread}) {
      for (std::size_t k = 0; k < sensor_scales[size]; ++k)
        add_home(columns_, home.size_moments(size, k));
    }
  }

  /// Format 1 did not keep which feature had changed: it is the level, unless that is near home and
  /// the roughness is not.
  void add_departure_of(std::size_t j, const OldRegime& home) {
    const OldRegime present{home.sensor, false};
    const std::size_t scale =
        std::min<std::size_t>(home.sensor.tracker.home_scale, sensor_scales[1] - 1);
    const Moments level = moments_of(home.references(scale));
    const double reach = 6 * std::sqrt(level[2]);
    const double shift = present.offset(old_level) + present.references(0).mean[0] -
                         home.offset(old_level) - level[1];
    const double rougher = std::abs(present.power(old_roughness) - home.power(old_roughness));
    if (std::abs(shift) < reach / 2 && rougher > home.power(old_roughness) / 3) {
      add_departure(columns_, j, old_roughness, scale, home.power(old_roughness), rougher);
    } else {
      add_departure(columns_, j, old_level, scale, level[1], reach);
    }
  }

  double surprise_;  ///< Of format 1.
  OpenSources& open_;
  Columns columns_;
  Columns homes_;
  bool any_away_ = false;
  Tiles memory_;
  std::array<ScaleTiles, 3> windows_;
};

/// Both formats pair each column with the 32 on either side of it in a ring, in this order.
std::vector<std::array<std::size_t, 2>> paired_columns(std::size_t dimension) {
  std::vector<std::array<std::size_t, 2>> pairs;
  for (std::size_t first = 0; first < dimension; ++first) {
    for (std::size_t second = first + 1; second < dimension; ++second) {
      if (second - first <= 32 || dimension - (second - first) <= 32)
        pairs.push_back({first, second});
    }
  }
  return pairs;
}

void upgrade_pairs(FieldMap& fields, const std::string& at, std::size_t dimension,
                   OpenSources& open) {
  const auto pairs = fields.take_array<format_1::Pair>(at + "watchers.pairs");
  const auto paired = paired_columns(dimension);
  require_sound(pairs.size() == paired.size(), at + "watchers.pairs");
  Columns columns;
  for (const auto& sides : fields.take_array<format_1::Sides>(at + "watchers.sides")) {
    columns.add("above", sides.above);
    columns.add("below", sides.below);
  }
  ScaleTiles windows(pairs.size(), pair_scales);
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const format_1::Pair& pair = pairs[p];
    copy_windows(pair, pair.bounds[0].origin, pair_scales, p, windows);
    if (pair.away == 0) continue;
    open.push_back({of_relation, paired[p][0], paired[p][1]});
    const std::size_t scale = std::min<std::size_t>(pair.home_scale, pair_scales - 1);
    const Moments home = moments_of(pair.scales[scale].home, pair.bounds[0].home_origin);
    add_departure(columns, p, 0, scale, home[1], std::max(6 * std::sqrt(home[2]), 0.19F));
    for (std::size_t k = 0; k < pair_scales; ++k)
      add_home(columns, moments_of(pair.scales[k].home, pair.bounds[0].home_origin));
  }
  columns.put(fields, at + "relations.");
  fields.put(at + "relations.windows0", windows.bytes());
}

void upgrade_incident(FieldMap& fields, const std::string& at, OpenSources open) {
  Columns columns;
  std::ranges::sort(open);
  for (const auto& [aspect, sensor, other] : open) {
    columns.add("open.aspect", static_cast<std::uint8_t>(aspect));
    columns.add("open.sensor", static_cast<std::uint16_t>(sensor));
    columns.add("open.other", static_cast<std::uint16_t>(other));
  }
  const auto departed = fields.take_array<std::uint8_t>(at + "incident.departed");
  for (std::size_t j = 0; j < departed.size(); ++j) {
    if (departed[j] != 0) columns.add("departed", static_cast<std::uint16_t>(j));
  }
  columns.put(fields, at + "reporter.");
  fields.rename(at + "incident.alarm_row", at + "reporter.alarm_row");
  fields.rename(at + "incident.alarm_onset", at + "reporter.alarm_onset");
  fields.take(at + "incident.findings");
  if (fields.take<std::uint64_t>(at + "may_have_recovered") != 0)
    fields.put(at + "reporter.due", std::uint64_t{0});
}

}  // namespace

void upgrade_concept_monitors(FieldMap& fields) {
  constexpr std::size_t scales = 10;
  for (const std::string& at : fields.prefixes_of("block_weight")) {
    const auto old = fields.take_array<format_1::ConcordanceScale>(at + "scales");
    // The first of two series is the discordance. Windows now advance by a quarter of their length.
    ScaleTiles windows(2, scales);
    for (std::size_t k = 0; k < std::min(scales, old.size()); ++k) {
      if (!(old[k].windows >= 1)) continue;
      const Moments moments{to_float(4 * old[k].windows), to_float(1 - old[k].mean),
                            to_float(old[k].variance), to_float(old[k].jitter / 4), 0};
      windows.set_moments(0, k, moments, moments);
    }
    fields.put(at + "windows", windows.bytes());
    // Blocks are half as long, and the one that was under way is dropped.
    fields.put(at + "blocks", 2 * fields.take<std::uint64_t>(at + "blocks"));
    for (const char* name : {"block_weight", "block_sum", "block_start"}) fields.take(at + name);
  }
}

void upgrade_drift_monitors(FieldMap& fields) {
  for (const std::string& at : fields.prefixes_of("watchers.row")) {
    // Format 2 processes rows in whole batches of eight.
    fields.put(at + "row", fields.take<std::uint64_t>(at + "watchers.row") / 8 * 8);
    const auto sensors = fields.take_array<Sensor>(at + "watchers.sensors");
    OpenSources open;
    const auto false_alarm_rows = fields.read<double>(at + "options.false_alarm_rows");
    SensorUpgrade upgrade(sensors.size(), false_alarm_rows.value_or(1e6), open);
    for (std::size_t j = 0; j < sensors.size(); ++j) upgrade.add(j, sensors[j]);
    upgrade.put(fields, at + "sensors.");
    upgrade_pairs(fields, at, sensors.size(), open);
    upgrade_incident(fields, at, std::move(open));
  }
}

}  // namespace pairstream::state
