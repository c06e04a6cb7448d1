#pragma once

#include "fields/field.hpp"
#include "pairstream/simulate.hpp"
#include "pairstream/simulate_fleet.hpp"

namespace pairstream {

/// The process and the change are left out: every interface takes them as separate arguments.
void each_field(Is<SimulatorOptions> auto& options, auto&& visit) {
  visit({"sensors", "How many sensors", Topic::general}, options.sensors);
  visit({"rho", "The autocorrelation of each sensor's noise", Topic::general}, options.rho);
  visit({"seed", "Equal seeds give equal streams", Topic::general}, options.seed);
}

void each_field(Is<Change> auto& change, auto&& visit) {
  visit({"kind"}, change.kind);
  visit({"row"}, change.row);
  visit({"size"}, change.size);
  visit({"sensor"}, change.sensor);
  visit({"until"}, change.until);
}

void each_field(Is<FleetSimulatorOptions> auto& options, auto&& visit) {
  visit({"machines"}, options.machines);
  visit({"sensors"}, options.sensors);
  visit({"seed"}, options.seed);
}

}  // namespace pairstream
