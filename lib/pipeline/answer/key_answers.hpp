#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/remap.hpp"
#include "pairstream/observation.hpp"
#include "pipeline/answer/alert.hpp"
#include "pipeline/recall/recall_stage.hpp"

namespace pairstream::pipeline {

/// The part of the recall and answer stages that belongs to one life of one key. Where there is no
/// model, its dimension is zero.
struct KeyAnswers {
  KeyAnswers(std::size_t dimension, bool history)
      : recall({dimension, history}), readings(dimension, missing) {}

  [[nodiscard]] static std::size_t bytes(std::size_t dimension, bool history) {
    return RecallStage::bytes({dimension, history}) + dimension * sizeof(double);
  }

  void begin_life() { *this = KeyAnswers(readings.size(), recall.layout().recalls); }

  /// Records a message's time, and any reset of the baseline.
  void arrive(const Observation& message) {
    if (message.reset_baseline) recall.start_afresh();
    recall.grow_older(message.clock, !message.readings.empty());
  }

  void change_columns(ColumnMap columns) {
    if (readings.empty()) return;
    recall.change_columns(columns);
    remap(readings, columns, missing);
  }

  void persist(state::Archive& archive) {
    if (readings.empty()) return;
    archive.field("recall", recall);
    archive.field("readings", std::span(readings));
    archive.field("recalled", recalled);
    archive.field("life", life);
    archive.field("alert", alert);
    archive.require(std::ranges::none_of(readings, [](double value) { return std::isinf(value); }),
                    "a reading must not be infinite");
  }

  RecallStage recall;
  std::vector<double> readings;  ///< The latest row, kept to compute its reasons.
  bool recalled = false;         ///< Its score used the history.
  std::uint64_t life = 0;        ///< The stream's row with which it began.
  Alert alert;
};

}  // namespace pairstream::pipeline
