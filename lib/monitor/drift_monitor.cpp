#include "pairstream/drift_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <type_traits>

#include "core/checks.hpp"
#include "monitor/drift/pair_watch.hpp"
#include "monitor/drift/sensor_watch.hpp"
#include "state/archive.hpp"

namespace pairstream {
namespace {

using drift::PairWatch;
using drift::SensorWatch;

constexpr std::string_view drift_kind_name = "drift_monitor";
TUNE(surprise_relief, 1);
TUNE(pair_extra, 1.5);
TUNE(aftermath_rows, 128);
TUNE(naming_strength, 0.7);
TUNE(peak_life, 1);

/// A change, and the sensors in which it was found.
struct Located {
  drift::Finding finding;
  std::vector<std::size_t> sensors;
};

template <class T>
void persist_raw(state::Archive& archive, std::string_view name, std::vector<T>& items) {
  static_assert(std::is_trivially_copyable_v<T>);
  archive.field(name, std::as_writable_bytes(std::span(items)));
}

}  // namespace

void DriftOptions::validate() const {
  require_between("false_alarm_rows", false_alarm_rows, 100, 1e15);
}

struct DriftMonitor::Impl {
  std::size_t dimension;
  DriftOptions options;
  drift::Context context;
  std::vector<SensorWatch> sensors;
  std::vector<drift::Sides> sides;
  std::vector<PairWatch> pairs;
  std::vector<std::uint8_t> departed;  ///< Sensors that have left since the last recovery.
  std::uint64_t rows = 0;
  std::uint64_t drifts = 0;
  std::uint64_t alarm_onset = 0;
  std::uint64_t alarm_row = 0;
  std::uint64_t activity_row = 0;
  bool ready = false;

  std::vector<Event> events;
  std::vector<Located> found;
  std::vector<std::size_t> moved;
  MissingEvent silent;
  bool came_back = false;

  Impl(std::size_t width, const DriftOptions& given)
      : dimension(require_dimension(width)),
        options(given),
        sensors(width),
        sides(width),
        pairs(drift::pairs_to_watch(width)),
        departed(width) {
    options.validate();
    const auto surprise = [&](std::size_t windows, std::size_t block_rows) {
      const double tests =
          options.false_alarm_rows * std::max<std::size_t>(windows, 1) / block_rows;
      return static_cast<float>(std::log(tests)) - surprise_relief;
    };
    context.false_alarm_rows = options.false_alarm_rows;
    context.sensor_surprise =
        surprise(width * SensorWatch::features * SensorWatch::scales, SensorWatch::block_readings);
    context.pair_surprise =
        surprise(pairs.size() * PairWatch::scales, drift::Sides::block_rows) + pair_extra;
    context.fading = static_cast<float>(1 / options.false_alarm_rows / peak_life);
  }

  void step(Row row) {
    ++context.row;
    for (std::size_t j = 0; j < dimension; ++j) {
      const SensorWatch::Signal signal = sensors[j].update(row[j], context);
      sides[j].add(sensors[j].swing());
      if (signal != SensorWatch::Signal::none) [[unlikely]]
        note(j, signal);
    }
    if (!moved.empty()) follow_moved();
    if (context.row % drift::Sides::block_rows == 0) step_pairs();
  }

  void note(std::size_t j, SensorWatch::Signal signal) {
    if (signal == SensorWatch::Signal::silent) {
      silent.sensors.push_back(j);
      silent.onset = row_before(sensors[j].silent_rows());
      return;
    }
    moved.push_back(j);
    if (signal == SensorWatch::Signal::recovered) {
      came_back = true;
    } else {
      found.push_back({sensors[j].accept(context), {j}});
    }
  }

  void follow_moved() {
    for (PairWatch& pair : pairs) {
      if (std::ranges::binary_search(moved, pair.first()) ||
          std::ranges::binary_search(moved, pair.second())) {
        pair.follow_sensors(sensors[pair.first()].away() || sensors[pair.second()].away());
      }
    }
    moved.clear();
  }

  void step_pairs() {
    for (PairWatch& pair : pairs) {
      const auto signal = pair.update(sides[pair.first()], sides[pair.second()], context);
      if (signal == PairWatch::Signal::recovered) came_back = true;
      if (signal == PairWatch::Signal::changed) {
        found.push_back({pair.accept(context), {pair.first(), pair.second()}});
      }
    }
  }

  [[nodiscard]] std::uint64_t row_before(std::uint64_t age) const {
    return age < rows ? rows - age + 1 : 1;
  }

  [[nodiscard]] bool is_news(const drift::Finding& finding) const {
    if (finding.continues) return false;
    if (alarm_row == 0) return true;
    const std::uint64_t onset = row_before(finding.age);
    const std::uint64_t slack = finding.age / 2;
    return onset > activity_row + aftermath_rows + slack ||
           onset + slack + aftermath_rows < alarm_onset;
  }

  void report_drift() {
    for (const Located& each : found) {
      for (const std::size_t j : each.sensors) departed[j] = 1;
    }
    std::erase_if(found, [&](const Located& each) { return !is_news(each.finding); });
    if (found.empty()) {
      if (rows < activity_row + aftermath_rows && rows < alarm_row + 8 * aftermath_rows)
        activity_row = rows;
      return;
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const Located& each) { return each.finding.strength; });
    const drift::Finding first = found.front().finding;
    for (std::size_t j = 0; j < dimension; ++j) {
      const float strength = sensors[j].strength(context);
      if (strength > naming_strength) found.push_back({{.strength = strength}, {j}});
    }
    std::stable_sort(found.begin() + 1, found.end(), [](const Located& a, const Located& b) {
      return a.finding.strength > b.finding.strength;
    });
    DriftEvent event{first.kind, {}, row_before(first.age), first.before, first.after};
    std::set<std::size_t> named;
    for (const Located& each : found) {
      for (const std::size_t j : each.sensors) {
        if (named.insert(j).second) event.sensors.push_back(j);
      }
    }
    alarm_onset = event.onset;
    alarm_row = activity_row = rows;
    ++drifts;
    events.push_back({rows, std::move(event)});
    found.clear();
  }

  [[nodiscard]] bool at_baseline() const {
    return std::ranges::none_of(sensors, &SensorWatch::away) &&
           std::ranges::none_of(pairs, &PairWatch::away);
  }

  void report_recovery() {
    came_back = false;
    if (!at_baseline()) return;
    RecoveredEvent event;
    for (std::size_t j = 0; j < dimension; ++j) {
      if (std::exchange(departed[j], 0) != 0) event.sensors.push_back(j);
    }
    alarm_row = 0;
    events.push_back({rows, std::move(event)});
  }

  void report() {
    if (!ready && std::ranges::any_of(sensors, &SensorWatch::armed)) {
      ready = true;
      events.push_back({rows, ReadyEvent{Monitor::drift}});
    }
    if (!silent.sensors.empty()) events.push_back({rows, std::exchange(silent, {})});
    if (!found.empty()) report_drift();
    if (came_back) report_recovery();
  }

  void persist(state::Archive& archive) {
    archive.field("rows", rows);
    archive.field("clock", context.row);
    archive.field("drifts", drifts);
    archive.field("alarm_onset", alarm_onset);
    archive.field("alarm_row", alarm_row);
    archive.field("activity_row", activity_row);
    archive.field("ready", ready);
    archive.field("departed", std::span(departed));
    persist_raw(archive, "sensors", sensors);
    persist_raw(archive, "sides", sides);
    persist_raw(archive, "pairs", pairs);
    archive.require(std::ranges::all_of(sensors, &SensorWatch::valid), "a scale must exist");
    archive.require(
        std::ranges::all_of(pairs, [&](const PairWatch& pair) { return pair.valid(dimension); }),
        "a pair's columns and scale must exist");
  }
};

DriftMonitor::DriftMonitor(std::size_t dimension, const DriftOptions& options)
    : impl_(std::in_place, dimension, options) {}

std::span<const Event> DriftMonitor::update(Row row) {
  Impl& self = *impl_;
  check_row(row, self.dimension);
  self.events.clear();
  ++self.rows;
  self.step(row);
  self.report();
  return self.events;
}

void DriftMonitor::learn(Rows rows) {
  check_rows(rows, dimension());
  impl_->context.learning = true;
  for (std::size_t i = 0; i < rows.size(); ++i) impl_->step(rows[i]);
  impl_->context.learning = false;
}

void DriftMonitor::reset_baseline() {
  Impl fresh(dimension(), options());
  fresh.rows = impl_->rows;
  fresh.drifts = impl_->drifts;
  *impl_ = std::move(fresh);
}

void DriftMonitor::change_columns(ColumnMap columns) {
  check_column_map(columns, dimension());
  Impl next(columns.size(), options());
  const Impl& old = *impl_;
  next.rows = old.rows;
  next.context.row = old.context.row;
  next.drifts = old.drifts;
  next.ready = old.ready;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (!columns[j]) continue;
    next.sensors[j] = old.sensors[*columns[j]];
    next.sides[j] = old.sides[*columns[j]];
    next.departed[j] = old.departed[*columns[j]];
  }
  *impl_ = std::move(next);
}

void DriftMonitor::reset() { *impl_ = Impl(dimension(), options()); }

std::size_t DriftMonitor::dimension() const { return impl_->dimension; }
const DriftOptions& DriftMonitor::options() const { return impl_->options; }

DriftSummary DriftMonitor::summary() const {
  DriftSummary summary;
  summary.rows = impl_->rows;
  summary.ready = impl_->ready;
  summary.at_baseline = impl_->at_baseline();
  summary.drifts = impl_->drifts;
  for (const SensorWatch& sensor : impl_->sensors) {
    summary.sensors.push_back(sensor.summary(impl_->context));
    summary.longest_window = std::max(summary.longest_window, sensor.longest_window());
    summary.baseline_distance =
        std::max(summary.baseline_distance, summary.sensors.back().baseline_distance);
  }
  return summary;
}

Bytes DriftMonitor::save() const { return state::save(drift_kind_name, *this); }

DriftMonitor DriftMonitor::load(ByteView bytes) {
  return state::load(drift_kind_name, bytes, DriftMonitor(1));
}

void DriftMonitor::persist(state::Archive& archive) { archive.configured(impl_); }

void persist(state::Archive& archive, DriftOptions& options) {
  archive.field("false_alarm_rows", options.false_alarm_rows);
}

}  // namespace pairstream
