#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/anomaly/episodes.hpp"
#include "monitor/anomaly/normal.hpp"

namespace pairstream::anomaly {

/// Selects one row in `every` by a hash, so that the selection cannot align with a cycle.
[[nodiscard]] inline bool is_sampled(std::uint64_t row, std::uint64_t every) {
  std::uint64_t product = 0;  // It overflows unless the hash is in the lowest such share.
  return !__builtin_mul_overflow(row * 0x9E3779B97F4A7C15U, every, &product);
}

/// Scores a stream's rows against its own past.
///
/// Outliers cannot be recognised until there is a scale. So it keeps the first 256 rows, and each
/// time their number doubles it relearns from them, scaled by their quantiles and without outliers.
class Scorer {
 public:
  Scorer(std::size_t dimension, double anomaly_rows);

  /// Each `judge` is followed by one `learn`, and
  /// between them trace() describes the row.
  Episode judge(Row row) { return episodes_.update(normal_.judge(row, trace_).evidence, limits_); }
  /// Returns whether the relations have restarted.
  bool learn(Row row, bool learn_relations);

  [[nodiscard]] const Normal& normal() const { return normal_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] const Episodes& episodes() const { return episodes_; }
  [[nodiscard]] bool ready() const { return limits_.ready(); }

  void inherit(const Limits& limits) { limits_.inherit(limits); }
  void locate(Footprint& footprint) const;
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
