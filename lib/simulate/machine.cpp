#include "simulate/machine.hpp"

#include <fmt/format.h>

#include <cmath>

namespace pairstream::simulate::machine {
namespace {

struct Gauge {
  std::string_view name;
  double centre;
  double sigma;
  std::array<double, states.size()> by_state;  ///< Sums to zero.
};

constexpr std::array<Gauge, sensor_count> gauges{{
    {"vibration_mm_s", 4.5, 0.7, {-0.9, -0.4, 0.2, 1.1}},
    {"temperature_c", 68, 4, {-1.0, -0.2, 0.5, 0.7}},
    {"pressure_bar", 6.2, 0.5, {-0.9, 0.4, 0.8, -0.3}},
    {"current_a", 31, 3.5, {-1.1, -0.2, 0.5, 0.8}},
    {"flow_l_min", 240, 22, {-0.9, 0.3, 0.9, -0.3}},
    {"speed_rpm", 1460, 35, {-0.9, 0.5, 0.4, 0.0}},
    {"oil_level_mm", 82, 1.5, {0.2, 0.1, -0.1, -0.2}},
    {"voltage_v", 400, 2.5, {0.0, 0.0, 0.0, 0.0}},
}};

/// A wider machine repeats the gauges.
const Gauge& gauge_of(std::size_t sensor) { return gauges[sensor % sensor_count]; }

}  // namespace

double standard_reading(const Moment& now) {
  const auto& means = gauge_of(now.sensor).by_state;
  double between_states = 0;
  for (const double mean : means) between_states += mean * mean / states.size();
  return means[now.state] + std::sqrt(1 - between_states) * now.noise;
}

double in_units(std::size_t sensor, double standard) {
  return gauge_of(sensor).centre + gauge_of(sensor).sigma * standard;
}

std::string column_name(std::size_t sensor) {
  if (sensor < sensor_count) return std::string(gauges[sensor].name);
  return fmt::format("{}_{}", gauge_of(sensor).name, sensor / sensor_count + 1);
}

double outcome(std::span<const double> standard, Random& random) {
  constexpr double outcome_noise = 0.4;
  const auto at = [&](std::size_t sensor) {
    return sensor < standard.size() ? standard[sensor] : 0;
  };
  const double vibration = at(0);
  const double temperature = at(1);
  const double pressure = at(2);
  const double current = at(3);
  const double flow = at(4);
  // Heat matters more under vibration, pressure is bad when high or low, and current without flow
  // indicates friction.
  return vibration + 0.5 * temperature * (1 + std::tanh(vibration)) +
         0.4 * (pressure * pressure - 1) + 0.4 * (current - flow) +
         outcome_noise * standard_normal(random);
}

}  // namespace pairstream::simulate::machine
