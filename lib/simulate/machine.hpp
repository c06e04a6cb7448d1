#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "core/random.hpp"
#include "simulate/process.hpp"

// The `sensors` process: a pump that moves between hidden operating states.
namespace pairstream::simulate::machine {

inline constexpr std::array<std::string_view, 4> states{"idle", "normal", "loaded", "strained"};
inline constexpr std::size_t sensor_count = 8;

/// The reading in standard units: zero mean and unit variance over the long run.
[[nodiscard]] double standard_reading(const Moment& now);
[[nodiscard]] double in_units(std::size_t sensor, double standard);
[[nodiscard]] std::string column_name(std::size_t sensor);

/// The stress on the machine, centred near zero: a noisy, nonlinear function of standard readings.
[[nodiscard]] double outcome(std::span<const double> standard, Random& random);

}  // namespace pairstream::simulate::machine
