#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "monitor/footprint.hpp"
#include "pipeline/recall/history_layout.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// The units in which a model has learned ages. A key that uses other units has a missing age.
enum class Ages { none, in_rows, by_clock };

/// One key's recent past, in fixed memory: running means of its score and of each sensor, and its
/// age. It does not depend on any model.
class RecallStage {
 public:
  explicit RecallStage(HistoryLayout layout);
  [[nodiscard]] static std::size_t bytes(HistoryLayout layout);

  /// Advances to a message's time, which may be missing. Without times, each message that
  /// `has_readings` is one unit later. The means restart after a long gap, or a large step back.
  void grow_older(double clock, bool has_readings);
  /// Sets history() for the row, and then adds the row to the means.
  void take(Row readings, double score, Ages ages);
  void locate(Footprint& footprint) const;
  /// Forgets the means, and keeps the age.
  void start_afresh();

  /// Of the latest row.
  [[nodiscard]] History history() const { return history_; }
  /// Whether any row came before the latest.
  [[nodiscard]] bool has_past() const { return rows_ > 1; }
  /// history(), or nothing for a first row or when history is off.
  [[nodiscard]] History past() const {
    return has_past() && layout_.recalls ? history() : History();
  }
  [[nodiscard]] HistoryLayout layout() const { return layout_; }
  [[nodiscard]] double age() const { return age_; }
  [[nodiscard]] bool clocked() const { return interval_ >= 0; }

  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  HistoryLayout layout_;
  std::array<double, simd::mean_parts> score_means_{};
  simd::Aligned<double> sensor_means_;
  std::vector<float> history_;
  std::size_t rows_ = 0;  ///< Since the means started, up to 2.
  double age_ = 0;
  double last_clock_ = missing;
  double interval_ = -1;  ///< The usual time between rows. Zero until two times have differed.
};

}  // namespace pairstream::pipeline
