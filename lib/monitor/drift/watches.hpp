#pragma once

#include <cstddef>
#include <vector>

#include "monitor/drift/relation_watch.hpp"
#include "monitor/drift/reporter.hpp"
#include "monitor/drift/sensor_watch.hpp"
#include "monitor/drift/share_watch.hpp"
#include "pairstream/drift_monitor.hpp"

namespace pairstream::drift {

/// All the watches of one stream since its baseline began. Its events have no `row`, and their
/// onsets are in its own rows.
class Watches {
 public:
  Watches(std::size_t dimension, const DriftOptions& options, const Constants& constants);

  /// Requires: checked rows, in whole blocks unless they are the last.
  void update(Rows rows, bool known_good, std::vector<Event>& events);
  /// Appends the events that are due if the stream ends here.
  void finish(std::vector<Event>& events);
  void interrupt() { sensors_.interrupt(); }
  /// Takes over what `old` knows of the sensors and pairs that stay. Requires: a checked map.
  void inherit(const Watches& old, ColumnMap columns);

  [[nodiscard]] std::uint64_t rows() const { return context_.row; }
  [[nodiscard]] bool armed() const;
  /// All but the counts and `ready`.
  [[nodiscard]] DriftSummary summary() const;

  void locate(Footprint& footprint) const { sensors_.locate(footprint); }
  void persist(state::Archive& archive);

 private:
  void update_block(Rows block, std::vector<Event>& events);
  [[nodiscard]] SensorState state(std::size_t j) const;

  Context context_;
  SensorWatch sensors_;
  ShareWatch gaps_;
  RelationWatch relations_;
  Reporter reporter_;
};

}  // namespace pairstream::drift
