#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "models/forecast/key_clock.hpp"

namespace pairstream::forecasting {

/// A column is forecast from a shorter and a longer cycle.
inline constexpr std::size_t cycles_per_column = 2;

/// The periods that were found in a column, in rows, the best supported first. Zeros follow them.
using Periods = std::array<double, cycles_per_column>;

struct Cycle {
  double rows = 0;     ///< Zero if there is no cycle.
  double seconds = 0;  ///< A day or a week. Zero if the cycle is counted in rows.

  bool operator==(const Cycle&) const = default;
};
using Cycles = std::array<Cycle, cycles_per_column>;

/// Whether two periods are estimates of the same one.
[[nodiscard]] bool alike(double period, double other);

/// Whether a period is, as far as can be told, a whole number of another.
[[nodiscard]] bool is_multiple(double period, double part);

/// Shortest first: the day and the week where the clock has them, unless the column shows another
/// cycle.
[[nodiscard]] Cycles choose_cycles(const Periods& found, const KeyClock& clock);

}  // namespace pairstream::forecasting
