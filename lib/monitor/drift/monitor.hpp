#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/drift/watches.hpp"
#include "monitor/row_buffer.hpp"
#include "pairstream/drift_monitor.hpp"

namespace pairstream::drift {

/// DriftMonitor without its input checks. It batches the rows and numbers the events.
class Monitor {
 public:
  /// `constants` must outlive it.
  Monitor(std::size_t width, const DriftOptions& chosen,
          const Constants& constants = chosen_constants);

  std::span<const Event> update(Row row);
  /// Must be the last call.
  [[nodiscard]] std::vector<Event> finish();
  void learn(Rows rows);
  void reset_baseline();
  void change_columns(ColumnMap columns);
  [[nodiscard]] DriftSummary summary() const;

  void locate(Footprint& footprint) const;
  void persist(state::Archive& archive);

  DriftOptions options;
  std::size_t dimension;

 private:
  void number_events();

  const Constants* constants_;
  std::uint64_t rows_ = 0;
  std::uint64_t drifts_ = 0;
  bool ready_ = false;
  bool has_just_learned_ = false;
  std::vector<Event> events_;
  RowBuffer waiting_;
  Watches watches_;
};

}  // namespace pairstream::drift
