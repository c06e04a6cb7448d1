#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/checks.hpp"
#include "pairstream/simulate_fleet.hpp"
#include "simulate/machine.hpp"

namespace pairstream {
namespace {

constexpr std::size_t shortest_life = 150;
constexpr std::size_t longest_life = 450;
constexpr double removed_share = 0.2;
/// Wear grows by a factor of e in this many hours, and reaches 1 at the failure.
constexpr double wear_hours = 90;
/// What full wear adds to each gauge, in sigmas: more vibration, heat and current; less flow.
constexpr std::array<double, simulate::machine::sensor_count> full_wear{4,    2.5, -1.5, 2,
                                                                        -2.5, 0,   -1,   0};
/// Each pump has its own offsets, and each reading has AR(1) noise.
constexpr double pump_spread = 0.3;
constexpr double reading_spread = 0.5;
constexpr double reading_rho = 0.5;

}  // namespace

struct SimulatedPump {
  std::string key;
  std::uint64_t remaining_life = 0;
  std::uint64_t life_at_removal = 0;  ///< Zero if it runs until it fails.
  bool gone = true;
  std::vector<double> offsets;
  std::vector<double> noise;
};

void FleetSimulatorOptions::validate() const {
  require_between("machines", static_cast<double>(machines), 1, 1e6);
  require_dimension(sensors);
}

struct FleetSimulator::Impl {
  Random random;
  std::vector<SimulatedPump> pumps;
  std::vector<std::string> columns;
  std::vector<double> readings;
  std::string time;
  std::uint64_t rows = 0;
  std::uint64_t installed = 0;

  explicit Impl(const FleetSimulatorOptions& options) : random(options.seed) {
    options.validate();
    pumps.resize(options.machines);
    readings.resize(options.sensors);
    for (std::size_t j = 0; j < options.sensors; ++j) {
      columns.push_back(simulate::machine::column_name(j));
    }
  }

  SimulatedPump install() {
    SimulatedPump pump;
    pump.key = fmt::format("pump-{:04}", ++installed);
    pump.gone = false;
    pump.remaining_life = shortest_life + random.below(longest_life - shortest_life);
    // The first pumps start at random ages.
    if (rows < pumps.size()) pump.remaining_life = 1 + random.below(pump.remaining_life);
    if (random.uniform() < removed_share) pump.life_at_removal = random.below(pump.remaining_life);
    for (std::size_t j = 0; j < readings.size(); ++j) {
      pump.offsets.push_back(pump_spread * simulate::standard_normal(random));
      pump.noise.push_back(simulate::standard_normal(random));
    }
    return pump;
  }

  void read(SimulatedPump& pump) {
    const double wear = std::exp(-static_cast<double>(pump.remaining_life) / wear_hours);
    for (std::size_t j = 0; j < readings.size(); ++j) {
      pump.noise[j] = reading_rho * pump.noise[j] +
                      std::sqrt(1 - reading_rho * reading_rho) * simulate::standard_normal(random);
      readings[j] =
          simulate::machine::in_units(j, pump.offsets[j] + wear * full_wear[j % full_wear.size()] +
                                             reading_spread * pump.noise[j]);
    }
  }

  FleetSample next() {
    SimulatedPump& pump = pumps[rows % pumps.size()];
    if (pump.gone) pump = install();
    const std::uint64_t hour = 1 + rows++ / pumps.size();
    time = std::to_string(hour);
    pump.gone = --pump.remaining_life == pump.life_at_removal;
    read(pump);
    const Status ending = pump.remaining_life == 0 ? Status::failed : Status::removed;
    return {{.readings = readings,
             .key = pump.key,
             .time = time,
             .clock = static_cast<double>(hour),
             .status = pump.gone ? ending : Status::running},
            pump.remaining_life};
  }
};

FleetSimulator::FleetSimulator(const FleetSimulatorOptions& options)
    : impl_(std::in_place, options) {}

FleetSample FleetSimulator::next() { return impl_->next(); }

const std::vector<std::string>& FleetSimulator::columns() const { return impl_->columns; }

}  // namespace pairstream
