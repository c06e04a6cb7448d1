#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "monitor/anomaly/conditions.hpp"

namespace pairstream::pipeline {

/// Predicts the other sensors from the operating conditions, over all the keys of one model.
/// History is computed from the residuals, so that changes of load do not hide wear.
class ConditionEffects {
 public:
  /// The row minus the conditions' effects, valid as long as `readings` and until the next call. A
  /// sensor is NaN while the effects are unknown. `given` is sorted; changing it restarts learning.
  [[nodiscard]] Row remove(Row readings, std::span<const std::size_t> given, bool frozen) {
    return given.empty() && given_.empty() ? readings : residuals(readings, given, frozen);
  }
  /// The row's own conditions, and the readings that they predict. Empty if there is no prediction.
  [[nodiscard]] std::vector<double> expected(Row readings) const;
  [[nodiscard]] std::span<const std::size_t> given() const { return given_; }

  void persist(state::Archive& archive, std::size_t dimension);

 private:
  Row residuals(Row readings, std::span<const std::size_t> given, bool frozen);
  void start(std::size_t dimension, std::vector<std::size_t> given);
  [[nodiscard]] std::vector<double> conditions_of(Row readings) const;

  std::vector<std::size_t> given_;
  std::vector<anomaly::Conditions> model_;  ///< One, if any are given.
  bool learned_ = false;
  std::vector<double> residuals_;
};

}  // namespace pairstream::pipeline
