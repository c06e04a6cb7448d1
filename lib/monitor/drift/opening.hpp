#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace pairstream::drift {

/// A regime's first readings, until the sensor has changed often enough to estimate the size of its
/// steps. Nothing is learned before that, so a placeholder value at the start of a stream does no
/// harm. A constant sensor never leaves its opening.
struct Opening {
  static constexpr std::uint64_t moves_needed = 8;
  /// A value that has been held for this many readings is the sensor's baseline.
  static constexpr std::uint64_t shortest_rest = 80;
  /// That baseline has been left once this many readings in a row differ from it.
  static constexpr std::uint64_t shortest_leave = 16;
  /// The count of moves restarts after this many equal readings, so that isolated moves do not end
  /// the opening.
  static constexpr std::uint64_t forgetting_rest = 1024;

  double rest = 0;  ///< The value that has been held the longest.
  std::uint64_t rest_length = 0;
  std::uint64_t unrest = 0;  ///< Readings since it was last seen.
  std::uint64_t moves = 0;
  std::uint64_t moving = 0;  ///< Readings since the first of them.
  bool returns = false;  ///< A move has led back to the very value before the last, or to `rest`.
  std::array<double, 3> largest{};  ///< The largest moves. The first two may be a single spike.

  /// `run` counts the readings in a row that equal `value`.
  void hold(double value, std::uint64_t run) {
    if (run > rest_length) {
      rest = value;
      rest_length = run;
    }
    unrest = value == rest ? 0 : unrest + 1;
    if (run == forgetting_rest) moves = 0;
    moving = moves == 0 ? 0 : moving + 1;
  }

  void move(double size, bool returned) {
    if (moves == 0) largest = {};
    ++moves;
    returns = returns || returned;
    for (double& held : largest) {
      if (size > held) std::swap(size, held);
    }
  }

  [[nodiscard]] bool is_over() const { return moves >= moves_needed; }
  [[nodiscard]] bool is_constant() const { return rest_length >= shortest_rest; }
  /// Whether a constant sensor has taken another value, or has begun to vary.
  [[nodiscard]] bool has_left_rest() const {
    const bool sudden = unrest >= moves_needed || rest_length > 16 * moving * moves_needed;
    return is_constant() && (unrest >= shortest_leave || (is_over() && sudden));
  }
};

}  // namespace pairstream::drift
