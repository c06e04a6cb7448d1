#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "monitor/drift/context.hpp"
#include "monitor/drift/opening.hpp"
#include "monitor/drift/runs.hpp"
#include "pairstream/rows.hpp"
#include "simd/sensor_features.hpp"

namespace pairstream::drift {

inline constexpr float no_value = std::numeric_limits<float>::quiet_NaN();

/// The result of taking one reading.
struct Taken {
  float value = no_value;  ///< For the windows: (reading - origin) / unit.
  float step = no_value;
  bool opened = false;     ///< The opening has just ended, which sets the origin and the unit.
  bool left_rest = false;  ///< A constant sensor has changed.
  bool recast = false;     ///< It has just proved to be a running total, or not to be one.
  bool long_gap = false;   ///< The reading follows one.
  bool fell_silent = false;
  bool spoke = false;  ///< It reported again after falling silent.
  bool stuck = false;
  bool moved = false;  ///< It changed again after being stuck.
  bool rests = false;  ///< It has just repeated one value for long enough to count as constant.

  [[nodiscard]] bool is_notable() const {
    return opened || left_rest || recast || long_gap || fell_silent || spoke || stuck || moved ||
           rests;
  }
};

/// One sensor's readings in a block of rows, and its fields in a table of simd::block_field.
struct Column {
  const double* readings;
  std::size_t width;
  float* fields;
  std::size_t tile;

  [[nodiscard]] double operator[](std::size_t i) const { return readings[i * width]; }
  void set(std::size_t i, double value, double step) const {
    fields[(simd::block_field::readings + i) * tile] = static_cast<float>(value);
    fields[(simd::block_field::steps + i) * tile] = static_cast<float>(step);
  }
};

/// Preprocesses one sensor's readings for the windows. It scales them to floats near one, drops
/// missing and stuck readings, and replaces a running total by its rate. A regime is the period
/// from one change of the sensor to the next.
struct Intake {
  static constexpr std::uint64_t shortest_stuck_run = 16;
  static constexpr std::uint64_t shortest_silence = 32;
  /// Readings that differ by less than this share of themselves differ only by rounding.
  static constexpr double rounding = 1e-14;
  /// In units. The variance of a square of this still fits a float.
  static constexpr double farthest = 1e8;
  /// Keeps the difference of two readings finite.
  static constexpr double largest_reading = 1e300;
  static constexpr float slowest_pace = 1e6F;

  double last = missing;      ///< The last value: a reading, or the rate of a running total.
  double previous = missing;  ///< The last value that differed from it.
  double origin = 0;
  double per_unit = 0;      ///< One over the unit, which is about a step. Zero during the opening.
  std::uint64_t taken = 0;  ///< Values that the windows have had in this regime.
  /// The sensor is in its ordinary state, so `take_quickly` can use its fast path.
  bool plain = false;
  bool is_total = false;
  bool has_fallen = false;
  /// It takes few distinct values, so a repeat is a real reading. Other sensors repeat only when a
  /// value is held.
  bool is_discrete = false;
  bool jumped = false;  ///< It reached its present value by a jump.
  float pace = 1;       ///< Rows for each value that is taken.
  Runs repeats;
  Runs silence;
  std::uint64_t idle = 0;  ///< Rows since a value was taken.
  std::uint64_t shortest_gap = std::numeric_limits<std::uint64_t>::max();
  double total = missing;  ///< The last reading of a running total.
  Opening opening;

  /// Takes a whole block if no reading in it needs special handling. Otherwise it returns false and
  /// has changed nothing. A step whose square, in units, is over `jump_power` is a jump.
  bool take_quickly(const Column& column, float jump_power) {
    if (!plain) return silence.length > 0 ? take_gap(column) : take_constant(column);
    return is_discrete ? take_discrete(column, jump_power) : take_moves(column);
  }
  Taken take(double reading, float jump_power, const Context& context);
  /// Begins the opening of a new regime.
  void reopen();
  /// Restores the origin and unit of an earlier regime.
  void resume(double earlier_origin, double earlier_per_unit, bool discrete);

  [[nodiscard]] bool is_open() const { return per_unit > 0; }
  /// The rows that windows of this length span. A slow sensor's blocks end one value short.
  [[nodiscard]] double rows_of(std::uint64_t length) const {
    return static_cast<double>(length) * pace * (pace > 2.5F && is_open() ? 0.75 : 1);
  }
  [[nodiscard]] double unit() const { return 1 / per_unit; }
  [[nodiscard]] double in_own_units(double value) const { return origin + value * unit(); }
  [[nodiscard]] float in_units(double distance) const {
    return static_cast<float>(std::clamp(distance * per_unit, -farthest, farthest));
  }

 private:
  bool take_moves(const Column& column) {
    double before = last;
    bool usual = true;
    for (std::size_t i = 0; i < simd::block_rows; ++i) {
      const double reading = column[i];
      const double value = (reading - origin) * per_unit;
      usual &= std::abs(reading - before) > rounding * std::abs(reading);
      usual &= std::abs(value) < farthest;
      column.set(i, value, (reading - before) * per_unit);
      before = reading;
    }
    if (!usual) return false;
    last = before;
    previous = column[simd::block_rows - 2];
    taken += simd::block_rows;
    repeats.count += simd::block_rows;
    silence.count += simd::block_rows;
    return true;
  }
  bool take_discrete(const Column& column, float jump_power);
  bool take_gap(const Column& column);
  bool take_constant(const Column& column);
  void repeat(float jump_power, const Context& context, Taken& result);
  void move_to(double value, const Context& context, Taken& result);
  double rate_of(double reading, std::uint64_t gap, Taken& result);
  void add_to_opening(double value, bool repeated, Taken& result);
  void pass_on(double value, std::uint64_t gap, Taken& result);
};

}  // namespace pairstream::drift
