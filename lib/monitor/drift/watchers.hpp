#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/drift/pair_watch.hpp"
#include "monitor/drift/sensor_watch.hpp"
#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream::drift {

/// A finding, and the columns that it is about.
struct Located {
  Finding finding;
  std::vector<std::size_t> columns;
};

/// What one row brought to light. Nearly always nothing.
struct News {
  std::vector<Located> changes;
  std::vector<std::size_t> silent;  ///< Sensors that have just been given up on.
  std::uint64_t silent_rows = 0;
  bool recovery = false;  ///< Of some sensor or pair.
};

/// The watchers of all of a stream's sensors and pairs, which share its false alarms.
class Watchers {
 public:
  Watchers(std::size_t dimension, double false_alarm_rows);

  /// Requires: a checked row.
  [[nodiscard]] News update(Row row);
  void learn(Rows rows);
  /// Takes over the watchers of the sensors and pairs that stay. Requires: a checked map.
  void inherit(const Watchers& old, ColumnMap columns);

  [[nodiscard]] const std::vector<SensorWatch>& sensors() const { return sensors_; }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] bool at_baseline() const;

  void persist(state::Archive& archive);

 private:
  void note(std::size_t column, Signal signal, News& news);
  void update_pairs(News& news);

  Context context_;
  std::vector<SensorWatch> sensors_;
  std::vector<Sides> sides_;
  std::vector<ColumnPair> pair_columns_;
  std::vector<PairWatch> pairs_;
};

}  // namespace pairstream::drift
