#include "pipeline/shape/holder.hpp"

#include <algorithm>
#include <cmath>

#include "core/remap.hpp"
#include "state/archive.hpp"

namespace pairstream::shape {
namespace {

/// Of a tag that reports at random times, under 1% of intervals are longer than five means.
constexpr double intervals_until_old = 5;
/// The blanks among this many first readings say whether a sensor is slow.
constexpr std::uint32_t judged_readings = 32;
/// The usual interval is a mean of about this many.
constexpr std::uint32_t averaged_intervals = 8;

}  // namespace

void Holder::Sensor::take(double reading, double now) {
  if (const double passed = now - taken; passed > 0) {
    // Clip the interval, so that one outage does not make a dead sensor's value be held for long.
    const double bounded = std::min(passed, intervals_until_old * interval);
    const auto count = std::clamp<std::uint32_t>(readings, 1, averaged_intervals);
    interval = interval > 0 ? interval + (bounded - interval) / count : passed;
  }
  value = reading;
  taken = now;
  readings = std::min(readings + 1, judged_readings);
}

void Holder::Sensor::take_blank() {
  if (readings > 0 && readings < judged_readings) blanks = std::min(blanks + 1, judged_readings);
  if (!is_slow()) value = missing;
}

// A little under half is enough, so that two fields which take turns are both slow.
bool Holder::Sensor::is_slow() const { return 4 * blanks >= 3 * readings; }

double Holder::time_at(double clock) const {
  if (std::isnan(clock_)) return now_ + 1;
  const double later = now_ + (clock - clock_);
  return std::isfinite(later) && clock > clock_ ? later : now_;
}

bool Holder::is_old(const Sensor& sensor) const {
  const double age = now_ - sensor.taken;
  if (limit_) return age > *limit_ || *limit_ == 0;
  return sensor.interval > 0 && age > intervals_until_old * sensor.interval;
}

Row Holder::update(Row fresh, double clock, Row reported) {
  now_ = time_at(clock);
  if (!std::isnan(clock)) clock_ = clock;
  if (none_slow_ && reported.empty()) return fresh;

  held_.clear();
  none_slow_ = true;
  for (std::size_t j = 0; j < fresh.size(); ++j) {
    Sensor& sensor = sensors_[j];
    if (!std::isnan(fresh[j])) {
      sensor.take(fresh[j], now_);
    } else {
      if (reported.empty() || !std::isnan(reported[j])) sensor.take_blank();
      if (!std::isnan(sensor.value) && !is_old(sensor)) {
        if (held_.empty()) held_.assign(fresh.begin(), fresh.end());
        held_[j] = sensor.value;
      }
    }
    none_slow_ &= sensor.readings == judged_readings && !sensor.is_slow();
  }
  return held_.empty() ? fresh : held_;
}

bool Holder::is_overdue(std::size_t sensor, double clock, bool in_row) const {
  const Sensor& seen = sensors_[sensor];
  // With one reading there is no interval yet, so assume that the sensor reports in every row.
  if (seen.interval == 0) return !in_row && seen.taken == now_;
  const double intervals = (time_at(clock) - seen.taken) / seen.interval;
  return intervals > (in_row ? 1.5 : 0.99) && intervals <= intervals_until_old;
}

void Holder::widen(std::size_t dimension) {
  sensors_.resize(dimension);
  none_slow_ = false;
}

void Holder::change_columns(ColumnMap columns) {
  remap(sensors_, columns, {});
  none_slow_ = false;
}

void Holder::reset() {
  for (Sensor& sensor : sensors_) sensor.value = sensor.taken = missing;
}

void Holder::persist(state::Archive& archive) {
  archive.records("sensors", std::span(sensors_), [](Sensor& sensor, const auto& visit) {
    visit("value", sensor.value);
    visit("taken", sensor.taken);
    visit("interval", sensor.interval);
    visit("readings", sensor.readings);
    visit("blanks", sensor.blanks);
  });
  archive.require(std::ranges::none_of(sensors_, [](auto& each) { return std::isinf(each.value); }),
                  "a held value must be finite");
  archive.field("now", now_);
  archive.field("clock", clock_);
  archive.field("none_slow", none_slow_);
}

}  // namespace pairstream::shape
