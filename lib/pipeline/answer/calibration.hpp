#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "pairstream/outcome.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// Turns a rank into the probability of the higher of two outcomes.
///
/// It counts outcomes by the ranks that their rows had before they were learned, since a rank keeps
/// its meaning while a new model's scores grow. The long-run counts give the curve's shape. The
/// latest rows give its level and slope, which change with the stream's mix of rows.
class Calibration {
 public:
  /// An outcome's weight decays with a time constant of at most `memory` outcomes.
  explicit Calibration(double memory) : memory_(memory) {}

  void learn(double rank, Outcome outcome);
  /// NaN until both outcomes have been seen, and if over a tenth of the outcomes are neither.
  [[nodiscard]] double probability(double rank) const;
  void persist(state::Archive& archive);

 private:
  static constexpr std::size_t points = 129;

  using Counts = std::array<std::array<double, points>, 2>;  ///< Of each outcome.

  void tabulate();
  void follow_recent(std::size_t higher);

  double memory_;
  std::array<double, 2> levels_{missing, missing};  ///< The first two outcomes that differed.
  Counts counts_{};
  Counts recent_{};
  std::uint64_t outcomes_ = 0;
  std::uint64_t others_ = 0;
  std::uint64_t tabulated_ = 0;  ///< `outcomes_` at the last tabulate().
  bool ready_ = false;
  std::array<double, points> curve_{};
};

}  // namespace pairstream::pipeline
