#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

namespace pairstream::drift {

/// Turns one sensor's readings into three features with light tails, in the sensor's own units.
///
/// The level follows the readings, but by no more than a few typical steps a row. A spike is
/// thereby a blip, while a change that lasts is followed in full.
class Conditioner {
 public:
  struct Features {
    double level = 0;      ///< Counted from zero().
    double roughness = 0;  ///< The size of the level's step.
    double swing = 0;      ///< The level less its mean over the last 16 rows or so.
  };

  /// `gap` is the number of rows since the last reading. The result means nothing until primed().
  Features add(double reading, std::uint64_t gap) {
    if (moves_ < opening_moves || readings_ < last_.size()) [[unlikely]]
      return open(reading, gap);
    const double cap = step_cap * step_;
    const double wanted = reading - level_;
    const double step = std::min(std::max(wanted, -cap), cap);
    if (reading != last_[0]) {
      moves_ = std::min(moves_ + 1, memory);
      step_ += (std::abs(step) - step_) * (1 / moves_);
    }
    last_ = {reading, last_[0], last_[1]};
    if (step == wanted) [[likely]] {
      level_ = reading;
      lag_ = 0;
    } else {
      level_ += step;
      if (++lag_ > longest_lag) catch_up();
    }
    return features(step, gap);
  }

  /// After a long gap, so that the level takes up the next readings without a step.
  void interrupt() {
    if (primed()) readings_ = 0;
  }

  /// Jumps to where the readings are, and to the size of their steps if that has grown.
  void catch_up() {
    level_ = median();
    step_ = std::max(
        step_, std::min(std::abs(last_[0] - last_[1]), std::abs(last_[1] - last_[2])) / step_cap);
    swing_ = 0;
    lag_ = 0;
  }

  [[nodiscard]] bool primed() const { return readings_ > last_.size(); }
  /// Where the level began.
  [[nodiscard]] double zero() const { return zero_; }
  [[nodiscard]] double last() const { return last_[0]; }
  /// Of the last three readings.
  [[nodiscard]] double median() const {
    return std::max(std::min(last_[0], last_[1]), std::min(std::max(last_[0], last_[1]), last_[2]));
  }
  /// Whether the level is behind the readings by more than a spike would put it.
  [[nodiscard]] bool lagging() const { return lag_ > 2; }
  /// The typical size of a step that is not zero; zero until there has been one.
  [[nodiscard]] double step() const { return step_; }
  /// How many such steps there have been, up to a few hundred.
  [[nodiscard]] double moves() const { return moves_; }
  /// The typical step times the share of readings that repeat the one before: about one step for a
  /// sparse or coarse sensor, and zero for a continuous one.
  [[nodiscard]] double quantum() const { return std::max(step_ - roughness_, 0.0); }

 private:
  /// About 1 step in 700 of a Gaussian sensor is longer.
  static constexpr double step_cap = 4;
  static constexpr double opening_moves = 6;
  static constexpr double memory = 256;
  static constexpr double swing_kept = 15.0 / 16;
  static constexpr double negligible_swing = 1e-9;
  /// After this many rows behind the readings, they have jumped for good.
  static constexpr std::uint64_t longest_lag = 32;

  /// Until there is a typical step to go by, a median of three keeps spikes out, and the smallest
  /// step stands for the typical one, since an underestimate is put right within a few rows.
  Features open(double reading, std::uint64_t gap) {
    if (moves_ < opening_moves && readings_ > 0 && reading != last_[0]) {
      const double size = std::abs(reading - last_[0]);
      step_ = moves_++ == 0 ? size : std::min(step_, size);
    }
    last_ = {reading, last_[0], last_[1]};
    const double before = level_;
    level_ = median();
    if (readings_ >= last_.size()) return features(level_ - before, gap);
    if (++readings_ == last_.size() && std::isnan(zero_)) zero_ = level_;
    return {};
  }

  Features features(double step, std::uint64_t gap) {
    // A step across a gap is longer than it would have been, so the recent mean stands in for it.
    shortest_gap_ = std::min(shortest_gap_, gap);
    const double size = gap > shortest_gap_ ? roughness_ : std::abs(step);
    readings_ = std::min(readings_ + 1, memory);
    roughness_ += (size - roughness_) * (1 / readings_);
    // A swing that has died away becomes zero, and not a slow denormal number.
    if (std::abs(swing_) < negligible_swing * step_) swing_ = 0;
    swing_ = swing_ * (gap == 1 ? swing_kept : std::pow(swing_kept, gap)) + step;
    return {level_ - zero_, size, swing_};
  }

  std::array<double, 3> last_{};  ///< Newest first.
  double zero_ = std::numeric_limits<double>::quiet_NaN();
  double level_ = 0;
  double swing_ = 0;
  double step_ = 0;
  double roughness_ = 0;
  double moves_ = 0;
  double readings_ = 0;
  std::uint64_t lag_ = 0;
  std::uint64_t shortest_gap_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace pairstream::drift
