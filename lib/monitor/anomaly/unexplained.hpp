#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "monitor/anomaly/normal.hpp"
#include "pairstream/drift_monitor.hpp"

namespace pairstream::anomaly {

/// Watches for drift in the residuals: what the other sensors do not explain of each reading.
///
/// A sensor's residual goes to a drift monitor once the others explain a substantial part of its
/// variance. A stream of unrelated sensors has no such monitor, so it has no extra cost.
class Unexplained {
 public:
  explicit Unexplained(double false_alarm_rows) : false_alarm_rows_(false_alarm_rows) {}

  /// Takes the row that `normal` has just judged. Appends drifts, repeats and recoveries, whose
  /// rows are counted as `trace` counts them.
  void update(const Normal& normal, const Trace& trace, Row row, std::vector<Event>& events);
  /// Takes that row as known to be good.
  void learn(const Normal& normal, const Trace& trace);
  /// As `update`, at the end of the stream: appends the changes that were waiting for more rows.
  void finish(const Normal& normal, const Trace& trace, Row row, std::vector<Event>& events);
  /// From a drift until the residuals are back.
  [[nodiscard]] bool drifted() const { return drifted_; }
  void locate(Footprint& footprint) const;
  void persist(state::Archive& archive, std::size_t dimension);

 private:
  void relay(std::span<const Event> found, const Normal& normal, const Trace& trace, Row row,
             std::vector<Event>& events);
  /// Fills `residuals_`.
  void gather(const Normal& normal, const Trace& trace);
  void adopt_explained(const Normal& normal, std::uint64_t age);
  [[nodiscard]] std::vector<std::size_t> suspects(const DriftEvent& drift, const Normal& normal,
                                                  const Trace& trace) const;
  void translate(DriftEvent& drift, const Normal& normal, const Trace& trace, Row row) const;

  double false_alarm_rows_;
  std::vector<std::uint32_t> sensors_;  ///< The sensor of each of the monitor's columns.
  std::optional<DriftMonitor> monitor_;
  std::uint64_t rows_before_ = 0;  ///< Rows that the monitor did not count.
  bool drifted_ = false;
  std::vector<float> last_;
  std::vector<double> residuals_;  ///< Scratch.
};

}  // namespace pairstream::anomaly
