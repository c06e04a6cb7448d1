#include "monitor/drift/watchers.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace pairstream::drift {
namespace {

/// The tail bounds overstate the chance of an alarm by more than e to this power.
constexpr float bound_slack = 1.5F;
/// However many false alarms the user accepts, forgetting the tails sooner would only add to them.
constexpr double shortest_memory_rows = 1e6;

/// The surprise at which `series` tests, each made once in `block_rows` rows, together raise one
/// false alarm in `false_alarm_rows`.
float shared_surprise(double false_alarm_rows, std::size_t series, std::size_t block_rows) {
  const double tests = false_alarm_rows * std::max<std::size_t>(series, 1) / block_rows;
  return static_cast<float>(std::log(tests)) - bound_slack;
}

// Watchers are plain numbers with no padding, and are saved as they lie in memory.
static_assert(sizeof(SensorWatch) == 4272 && sizeof(PairWatch) == 384,
              "a new layout needs a new checkpoint format");

template <class T>
void persist_watchers(state::Archive& archive, std::string_view name, std::vector<T>& items) {
  static_assert(std::is_trivially_copyable_v<T>);
  archive.field(name, std::as_writable_bytes(std::span(items)));
}

}  // namespace

Watchers::Watchers(std::size_t dimension, double false_alarm_rows)
    : sensors_(dimension),
      sides_(dimension),
      pair_columns_(pairs_to_watch(dimension)),
      pairs_(pair_columns_.size()) {
  const std::size_t sensor_series = dimension * SensorWatch::features * SensorWatch::scales;
  const std::size_t pair_series = pairs_.size() * PairWatch::scales;
  // What was seen within this many rows is not rare enough for an alarm.
  const double memory_rows = std::max(false_alarm_rows, shortest_memory_rows);
  context_ = {.memory_rows = memory_rows,
              .sensor_surprise =
                  shared_surprise(false_alarm_rows, sensor_series, SensorWatch::block_readings),
              .pair_surprise = shared_surprise(false_alarm_rows, pair_series, Sides::block_rows),

              .fading = static_cast<float>(1 / memory_rows)};
}

News Watchers::update(Row row) {
  News news;
  ++context_.row;
  for (std::size_t j = 0; j < row.size(); ++j) {
    const Signal signal = sensors_[j].update(row[j], context_);
    sides_[j].add(sensors_[j].swing());
    if (signal != Signal::none) [[unlikely]]
      note(j, signal, news);
  }
  if (context_.row % Sides::block_rows == 0) update_pairs(news);
  return news;
}

void Watchers::learn(Rows rows) {
  context_.learning = true;
  for (std::size_t i = 0; i < rows.size(); ++i) static_cast<void>(update(rows[i]));
  context_.learning = false;
}

void Watchers::note(std::size_t column, Signal signal, News& news) {
  SensorWatch& sensor = sensors_[column];
  if (signal == Signal::recovered) news.recovery = true;
  if (signal == Signal::changed) news.changes.push_back({sensor.accept(context_), {column}});
  if (signal == Signal::silent) {
    news.silent.push_back(column);
    news.silent_rows = std::max(news.silent_rows, sensor.silent_rows());
  }
}

void Watchers::update_pairs(News& news) {
  for (std::size_t p = 0; p < pairs_.size(); ++p) {
    const auto [first, second] = pair_columns_[p];
    const Signal signal = pairs_[p].update(sides_[first], sides_[second], context_);
    if (signal == Signal::recovered) news.recovery = true;
    if (signal == Signal::changed)
      news.changes.push_back({pairs_[p].accept(context_), {first, second}});
  }
}

void Watchers::inherit(const Watchers& old, ColumnMap columns) {
  context_.row = old.context_.row;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (const auto source = columns[j]) {
      sensors_[j] = old.sensors_[*source];
      sides_[j] = old.sides_[*source];
    }
  }
  for (std::size_t p = 0; p < pairs_.size(); ++p) {
    const auto first = columns[pair_columns_[p].first];
    const auto second = columns[pair_columns_[p].second];
    if (!first || !second) continue;
    const ColumnPair source(std::min(*first, *second), std::max(*first, *second));
    const auto found = std::ranges::equal_range(old.pair_columns_, source);
    if (!found.empty()) pairs_[p] = old.pairs_[found.begin() - old.pair_columns_.begin()];
  }
}

bool Watchers::at_baseline() const {
  return std::ranges::none_of(sensors_, &SensorWatch::away) &&
         std::ranges::none_of(pairs_, &PairWatch::away);
}

void Watchers::persist(state::Archive& archive) {
  archive.field("row", context_.row);
  persist_watchers(archive, "sensors", sensors_);
  persist_watchers(archive, "sides", sides_);
  persist_watchers(archive, "pairs", pairs_);
  archive.require(std::ranges::all_of(sensors_, &SensorWatch::valid) &&
                      std::ranges::all_of(pairs_, &PairWatch::valid),
                  "a window length must be a known one");
}

}  // namespace pairstream::drift
