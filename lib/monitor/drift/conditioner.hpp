#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "monitor/drift/tune.hpp"

namespace pairstream::drift {

TUNE(step_cap, 4);

/// Turns one sensor's readings into three bounded features, in the sensor's own units.
///
/// The level follows the readings, but by no more than a few typical steps a row. A spike is
/// thereby a blip, and a shock of size s lasts only about log s rows, so that heavy tails become
/// light ones. A change that lasts is followed in full.
class Conditioner {
 public:
  struct Features {
    double level = 0;
    double roughness = 0;  ///< The size of the level's step.
    double swing = 0;      ///< The level less its mean over the last 16 rows or so.
  };

  /// `gap` is the number of rows since the last reading.
  Features add(double reading, std::uint64_t gap) {
    const double before = level_;
    if (moves_ < opening_moves) [[unlikely]]
      return open(reading);
    const double cap = step_cap * step_;
    const double step = std::min(std::max(reading - level_, -cap), cap);
    level_ = std::abs(step) < cap ? reading : level_ + step;
    if (reading != last_[0]) {
      moves_ = std::min(moves_ + 1, step_memory);
      step_ += (std::abs(step) - step_) / moves_;
    }
    last_ = {reading, last_[0], last_[1]};
    lag_ = level_ == reading ? 0 : lag_ + 1;
    if (lag_ > longest_lag) [[unlikely]]
      catch_up();
    return features(std::abs(step), level_ - before, gap);
  }

  /// For a row with no reading: time passes, and the level holds.
  void hold() { swing_ *= swing_kept; }

  /// Jumps to where the readings are.
  void catch_up() {
    level_ = median();
    swing_ = 0;
    lag_ = 0;
  }

  /// The median of the last three readings.
  [[nodiscard]] double median() const {
    return std::max(std::min(last_[0], last_[1]), std::min(std::max(last_[0], last_[1]), last_[2]));
  }
  [[nodiscard]] double last() const { return last_[0]; }
  [[nodiscard]] bool lagging() const { return lag_ > 2; }
  /// The typical size of a step that is not zero; zero until there has been one.
  [[nodiscard]] double step() const { return step_; }
  /// The share of readings that repeat the one before: near one for a sparse or coarse sensor.
  [[nodiscard]] double idleness() const {
    return step_ > 0 ? std::clamp(1 - roughness_ / step_, 0.0, 1.0) : 0;
  }
  [[nodiscard]] double moves() const { return moves_; }

 private:
  static constexpr double opening_moves = 6;
  static constexpr double step_memory = 256;
  static constexpr double swing_kept = 15.0 / 16;
  /// After this many rows behind the readings, they have jumped for good.
  static constexpr std::uint64_t longest_lag = 32;

  /// Until there is a typical step to go by, a median of three keeps spikes out, and the smallest
  /// step stands for the typical one, since an underestimate is put right within a few rows.
  Features open(double reading) {
    if (readings_ > 0 && reading != last_[0]) {
      const double size = std::abs(reading - last_[0]);
      step_ = moves_++ == 0 ? size : std::min(step_, size);
    }
    last_ = {reading, last_[0], last_[1]};
    const double before = level_;
    level_ = median();
    if (readings_ < last_.size()) {
      ++readings_;
      return {};
    }
    return features(std::abs(level_ - before), level_ - before, shortest_gap_);
  }

  Features features(double size, double step, std::uint64_t gap) {
    // A step across a gap is longer than it would have been, so the recent mean stands in for it.
    shortest_gap_ = std::min(shortest_gap_, gap);
    if (gap > shortest_gap_) size = roughness_;
    readings_ += readings_ < step_memory;
    roughness_ += (size - roughness_) / readings_;
    swing_ = swing_kept * swing_ + step;
    if (std::abs(swing_) < 1e-9 * step_) swing_ = 0;  // Denormal numbers are slow.
    return {level_, size, swing_};
  }

  std::array<double, 3> last_{};  ///< Newest first.
  double level_ = 0;
  double swing_ = 0;
  double step_ = 0;
  double roughness_ = 0;
  double moves_ = 0;
  double readings_ = 0;
  std::uint64_t lag_ = 0;
  std::uint64_t shortest_gap_ = std::numeric_limits<std::uint64_t>::max();

 public:
  [[nodiscard]] bool primed() const { return readings_ > last_.size(); }
};

}  // namespace pairstream::drift
