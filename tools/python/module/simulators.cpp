#include <nanobind/stl/vector.h>

#include "verbs.hpp"

namespace pairstream::python {
namespace {

nb::object simulate(const std::string& process, std::size_t rows,
                    const std::optional<nb::dict>& change, const nb::kwargs& given) {
  auto options = options_from<SimulatorOptions>(given);
  options.process = process;
  if (change) options.change = options_from<Change>(*change);
  Simulator simulator(options);
  const Array readings({rows, simulator.dimension()});
  const Array outcomes({rows});
  without_gil([&] {
    auto next = readings.values().begin();
    for (double& outcome : outcomes.values()) {
      const auto sample = simulator.next();
      next = std::ranges::copy(sample.readings, next).out;
      outcome = sample.outcome;
    }
  });
  return result_type("Simulation")(simulator.columns(), readings.object(), outcomes.object());
}

nb::object simulate_fleet(std::size_t rows, const nb::kwargs& given) {
  FleetSimulator simulator(options_from<FleetSimulatorOptions>(given));
  const Array readings({rows, simulator.columns().size()});
  const Array clocks({rows});
  const Array lives({rows});
  nb::list keys;
  nb::list statuses;
  auto next = readings.values().begin();
  for (std::size_t i = 0; i < rows; ++i) {
    const auto [observation, remaining_life] = simulator.next();
    next = std::ranges::copy(observation.readings, next).out;
    keys.append(to_str(observation.key));
    statuses.append(to_str(name(observation.status)));
    clocks.values()[i] = observation.clock;
    lives.values()[i] = static_cast<double>(remaining_life);
  }
  return result_type("FleetSimulation")(simulator.columns(), readings.object(), keys,
                                        clocks.object(), statuses, lives.object());
}

Typed<"dict[str, str]"> process_descriptions() {
  nb::dict descriptions;
  for (const auto& [process, text] : processes()) descriptions[to_str(process)] = to_str(text);
  return {descriptions};
}

}  // namespace

void bind_simulators(nb::module_& module) {
  const std::string stream = with_options(
      "def simulate(process: str, rows: int, change: pairstream.types.Change | None = None",
      "SimulatorOptions", "pairstream.types.Simulation");
  module.def("simulate", simulate, "process"_a, "rows"_a, "change"_a = nb::none(), "options"_a,
             nb::sig(stream.c_str()), "Generates a stream of one of processes().");
  const std::string fleet = with_options("def simulate_fleet(rows: int", "FleetSimulatorOptions",
                                         "pairstream.types.FleetSimulation");
  module.def("simulate_fleet", simulate_fleet, "rows"_a, "options"_a, nb::sig(fleet.c_str()),
             "Generates pumps that report once an hour, wear out and fail.");
  module.def("processes", process_descriptions, "What simulate() can generate, by name.");
}

}  // namespace pairstream::python
