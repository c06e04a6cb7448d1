#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "features/sample.hpp"
#include "pipeline/recall/history_layout.hpp"

namespace pairstream::pipeline {

/// A bounded, weighted sample of histories with their outcomes, in order of arrival. A Sample
/// chooses which to keep. The histories are stored outside it, as floats and allocated on demand.
class HistorySample {
 public:
  HistorySample(std::size_t width, std::size_t capacity) : width_(width), chosen_(2, capacity) {}

  /// The history has the weight of `rows` rows. Its score is replaced by `score`.
  void offer(History history, double score, Outcome outcome, Random& random, double rows = 1,
             std::uint64_t group = 0);
  void fade(double factor) { chosen_.fade(factor); }

  [[nodiscard]] std::size_t size() const { return chosen_.size(); }
  [[nodiscard]] History history(std::size_t i) const { return {&terms_[i * width_], width_}; }
  [[nodiscard]] double group(std::size_t i) const { return chosen_.row(i)[1]; }
  /// Their outcomes and weights.
  [[nodiscard]] const Sample& outcomes() const { return chosen_; }
  [[nodiscard]] simd::Matrix histories() const;

  /// `terms` is from HistoryLayout::change_columns.
  void change_terms(ColumnMap terms);
  void persist(state::Archive& archive);

 private:
  std::size_t width_;
  Sample chosen_;  ///< Each row is a serial number and a group.
  std::vector<double> serials_;
  std::vector<float> terms_;
};

}  // namespace pairstream::pipeline
