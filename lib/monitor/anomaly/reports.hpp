#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/anomaly/pool.hpp"
#include "monitor/anomaly/probation.hpp"
#include "monitor/anomaly/scorer.hpp"
#include "pairstream/events.hpp"

namespace pairstream::anomaly {

/// The monitors that can detect the same change, each at a different time.
enum class Source : std::uint8_t { readings, residuals, fleet };

/// Decides which of a stream's drifts and recoveries are raised. One change raises one of each,
/// however many monitors detect it, and a drift is held back if similar ones have not lasted.
class Reports {
 public:
  explicit Reports(std::size_t dimension);

  /// Returns whether to raise the event now. Its `row` and `onset` count the same rows.
  bool admit(const Event& event, Source source, const Scorer& scorer, const PoolAccess& pool);
  /// Follows the drifts on probation through the row just judged, and appends those that were held
  /// and have lasted.
  void follow(const Scorer& scorer, Row judged, std::uint64_t row, const PoolAccess& pool,
              std::vector<Event>& events);
  [[nodiscard]] bool has_probations() const { return !probations_.empty(); }
  /// Appends the drifts that are still held back, and ends every probation.
  void release(std::uint64_t row, std::vector<Event>& events);
  /// Call it when a monitor has restarted, since it will not report its recovery.
  void forget(Source source);
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  bool is_news(const DriftEvent& drift, std::uint64_t row, Source source,
               const Relations& relations);
  /// Puts the drift on probation if it can, and returns whether it is held back.
  bool holds(const Event& event, Source source, const Scorer& scorer, const PoolAccess& pool);
  void record(const Probation& probation, bool lasted, const PoolAccess& pool);
  bool admit_recovery(Source source, const PoolAccess& pool);

  /// For each sensor and source, the last row at which an event covered it, to skip duplicates.
  std::vector<std::uint64_t> covered_;
  std::vector<Probation> probations_;
  Precedents own_;  ///< Of this stream's residuals.
  /// For each sensor, the greatest severity of its residual's drifts that have passed.
  std::vector<float> passed_;
  std::uint8_t away_ = 0;  ///< A bit for each source that has drifted and not recovered.
  // Since the last recovery.
  bool any_raised_ = false;
  bool any_held_ = false;
};

}  // namespace pairstream::anomaly
