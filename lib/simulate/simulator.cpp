#include <fmt/format.h>

#include <cmath>

#include "pairstream/simulate.hpp"
#include "simulate/machine.hpp"
#include "simulate/options.hpp"

namespace pairstream {

struct Simulator::Impl {
  static constexpr double slow_rho = 0.999;

  struct Sensor {
    double noise = 0;
    std::array<double, 5> memory{};
  };

  SimulatorOptions options;
  const simulate::Process* process;
  Random random;
  std::vector<Sensor> sensors;
  std::vector<double> readings;
  std::vector<std::string> columns;
  std::uint64_t row = 0;
  std::size_t state = 0;
  double stuck_at = 0;

  explicit Impl(const SimulatorOptions& given)
      : options(given), process(&simulate::process_named(given.process)), random(given.seed) {
    options.validate();
    sensors.resize(options.sensors.value_or(process->sensors));
    readings.resize(sensors.size());
    for (std::size_t j = 0; j < first_condition(); ++j) {
      columns.push_back(process->is_machine ? simulate::machine::column_name(j)
                                            : fmt::format("x{}", j + 1));
    }
    columns.insert(columns.end(), process->conditions.begin(), process->conditions.end());
    state = random.below(process->chain.states.size());
  }

  [[nodiscard]] std::size_t first_condition() const {
    return sensors.size() - process->conditions.size();
  }

  /// The change, if this row is under it.
  [[nodiscard]] const Change* change_in_force() const {
    if (!options.change) return nullptr;
    const Change& change = *options.change;
    return row >= change.row && row < change.until.value_or(row + 1) ? &change : nullptr;
  }

  /// The size of the change, if one of this kind is in force on this sensor.
  [[nodiscard]] std::optional<double> changed(ChangeKind kind, std::size_t sensor) const {
    const Change* change = change_in_force();
    if (change == nullptr || change->kind != kind) return std::nullopt;
    const bool shared = kind == ChangeKind::correlation || kind == ChangeKind::reversal;
    if (!shared && change->sensor != sensor) return std::nullopt;
    return simulate::size_of(*change);
  }

  void step_chain() {
    const simulate::Chain& chain = process->chain;
    if (chain.states.empty() || random.uniform() * chain.mean_dwell >= 1) return;
    const std::size_t within = state % chain.class_size;
    state += (within + 1 + random.below(chain.class_size - 1)) % chain.class_size - within;
  }

  double innovation() {
    if (!process->heavy_tails) return simulate::standard_normal(random);
    const double u = random.uniform() + 0x1p-54;  // Student t2, by its quantile function.
    return (2 * u - 1) / std::sqrt(2 * u * (1 - u) + 0x1p-60);
  }

  [[nodiscard]] double rho_of(std::size_t sensor) const {
    if (row == 1) return 0;  // Starts the noise in its stationary distribution.
    const bool slow = process->first_is_slow && sensor == 0;
    const double usual = slow ? slow_rho : options.rho.value_or(process->rho.value_or(0));
    return changed(ChangeKind::rho, sensor).value_or(usual);
  }

  void step_noise() {
    double first_shock = 0;
    for (std::size_t j = 0; j < sensors.size(); ++j) {
      double shock = innovation();
      if (j == 0) first_shock = shock;
      if (j == 1) {
        const double r = changed(ChangeKind::correlation, j).value_or(process->correlation);
        shock = r * first_shock + std::sqrt(1 - r * r) * shock;
      }
      const double rho = rho_of(j);
      const double variance = changed(ChangeKind::variance, j).value_or(1);
      sensors[j].noise = rho * sensors[j].noise + std::sqrt(variance * (1 - rho * rho)) * shock;
    }
  }

  /// Changes that are a fault of the sensor, and so leave the outcome as it was.
  void distort(const Change& change) {
    double& reading = readings[change.sensor];
    const double offset = process->sigma * simulate::size_of(change);
    if (row == change.row) stuck_at = reading;
    if (change.kind == ChangeKind::shift) reading += offset;
    if (change.kind == ChangeKind::ramp) reading += offset * static_cast<double>(row - change.row);
    if (change.kind == ChangeKind::stuck) reading = stuck_at;
    if (change.kind == ChangeKind::dropout) reading = missing;
  }

  SimulatedRow next() {
    ++row;
    step_chain();
    if (process->rho) step_noise();
    const std::span conditions = std::span(readings).subspan(first_condition());
    for (std::size_t k = 0; k < conditions.size(); ++k) {
      Sensor& own = sensors[first_condition() + k];
      conditions[k] = process->condition({row, k, state, own.noise, own.memory, random, {}});
    }
    for (std::size_t j = 0; j < first_condition(); ++j) {
      readings[j] = process->reading(
          {row, j, state, sensors[j].noise, sensors[j].memory, random, conditions});
    }
    double outcome = process->is_machine ? simulate::machine::outcome(readings, random) : missing;
    if (changed(ChangeKind::reversal, 0)) outcome = -outcome;
    if (const Change* change = change_in_force()) distort(*change);
    for (std::size_t j = 0; process->is_machine && j < readings.size(); ++j) {
      readings[j] = simulate::machine::in_units(j, readings[j]);
    }
    return {row, readings, outcome, state};
  }
};

Simulator::Simulator(const SimulatorOptions& options) : impl_(std::in_place, options) {}

SimulatedRow Simulator::next() { return impl_->next(); }

const std::vector<std::string>& Simulator::columns() const { return impl_->columns; }
std::span<const std::string_view> Simulator::states() const { return impl_->process->chain.states; }
bool Simulator::has_outcome() const { return impl_->process->is_machine; }
std::size_t Simulator::dimension() const { return impl_->readings.size(); }
const SimulatorOptions& Simulator::options() const { return impl_->options; }

}  // namespace pairstream
