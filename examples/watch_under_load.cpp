// Watches a machine whose readings follow its load and the season. One sensor shifts by a tenth of
// its usual range, and the monitor reports its expected reading.
#include <iostream>
#include <pairstream/pipeline.hpp>
#include <pairstream/simulate.hpp>

int main() {
  using namespace pairstream;
  const Change fault{.kind = ChangeKind::shift, .row = 12'000, .size = 3, .sensor = 1};
  Simulator machine({.process = "loaded", .change = fault});
  Pipeline pipeline({.columns = machine.columns()},
                    {.learning = Learning::none, .given = {"load", "season"}});

  bool found = false;
  for (int t = 0; t < 13'000; ++t) {
    const Step step = pipeline.update({.readings = machine.next().readings});
    for (const StreamEvent& event : step.events) {
      const auto* drift = std::get_if<DriftEvent>(&event.detail);
      if (drift == nullptr) continue;
      std::cout << "row " << event.row << ": " << machine.columns()[drift->sensors.front()]
                << " reads " << drift->measured.value_or(missing) << " where "
                << drift->expected.value_or(missing) << " is expected; the row's anomaly score is "
                << step.anomaly << '\n';
      found |= event.row >= fault.row && drift->sensors.front() == fault.sensor;
    }
  }
  return found ? 0 : 1;
}
