// Fits a recorded history exactly, then goes on learning from live rows.
#include <iostream>
#include <pairstream/exact_fit.hpp>
#include <pairstream/simulate.hpp>
#include <vector>

int main() {
  pairstream::Simulator machine({.process = "sensors"});
  std::vector<double> readings;
  std::vector<double> outcomes;
  for (int t = 0; t < 1000; ++t) {
    const auto row = machine.next();
    readings.insert(readings.end(), row.readings.begin(), row.readings.end());
    outcomes.push_back(row.outcome);
  }

  const pairstream::ExactFit fit({pairstream::Rows(readings, machine.dimension()), outcomes});
  const pairstream::FitSummary summary = fit.summary();
  std::cout << summary.pairs << " pairs, " << summary.iterations << " Newton steps, shifted risk "
            << fit.shifted_risk() << '\n';

  pairstream::Ranker ranker = fit.ranker();
  for (int t = 0; t < 5000; ++t) {
    const auto row = machine.next();
    ranker.update(row.readings, row.outcome);
  }
  std::cout << "the ranker has learned from " << ranker.summary().learned << " rows\n";
  return summary.converged ? 0 : 1;
}
