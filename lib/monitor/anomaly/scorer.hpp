#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/anomaly/episodes.hpp"
#include "monitor/anomaly/normal.hpp"

namespace pairstream::anomaly {

struct Verdict {
  channels::Totals totals;
  bool clear = false;  ///< The row raises a new anomaly.
};

/// Selects one row in `every` by a hash, so that the selection cannot align with a cycle.
[[nodiscard]] inline bool is_sampled(std::uint64_t row, std::uint64_t every) {
  return row * 0x9E3779B97F4A7C15U <= UINT64_MAX / every;
}

/// Scores a stream's rows against its own past.
///
/// Outliers cannot be recognised until there is a scale. So it keeps the first 256 rows, and each
/// time their number doubles it relearns from them, scaled by their quantiles and without outliers.
class Scorer {
 public:
  Scorer(std::size_t dimension, double anomaly_rows);

  /// Each `judge` is followed by one `learn`, and between them the row can be described.
  Verdict judge(Row row);
  /// Returns whether the relations have restarted.
  bool learn(Row row, bool learn_relations);

  [[nodiscard]] const Normal& normal() const { return normal_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] const Episodes& episodes() const { return episodes_; }
  [[nodiscard]] bool ready() const { return limits_.ready(); }

  void inherit(const Limits& limits) { limits_.inherit(limits); }
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  void replay_opening();

  double anomaly_rows_;
  Normal normal_;
  Trace trace_;
  Limits limits_;
  Episodes episodes_;
  std::vector<double> opening_;
};

}  // namespace pairstream::anomaly
