// Watches a pump whose temperature sensor jumps for a while, and prints what the monitor says.
#include <iostream>
#include <pairstream/drift_monitor.hpp>
#include <pairstream/simulate.hpp>

int main() {
  using namespace pairstream;
  const Change fault{
      .kind = ChangeKind::shift, .row = 20'000, .size = 4, .sensor = 1, .until = 25'000};
  Simulator pump({.process = "sensors", .change = fault});
  DriftMonitor monitor(pump.dimension());

  for (int t = 0; t < 40'000; ++t) {
    for (const Event& event : monitor.update(pump.next().readings)) {
      if (const auto* drift = std::get_if<DriftEvent>(&event.detail)) {
        std::cout << "row " << event.row << ": " << pump.columns()[drift->sensors.front()]
                  << " went from " << drift->before << " to " << drift->after << " at about row "
                  << drift->onset << '\n';
      } else if (std::holds_alternative<RecoveredEvent>(event.detail)) {
        std::cout << "row " << event.row << ": back at the first baseline\n";
      }
    }
  }

  const DriftSummary summary = monitor.summary();
  return summary.drifts == 1 && summary.at_baseline ? 0 : 1;
}
