// Learns whether two rows come from the same machine state, from rows labelled with their state.
#include <iostream>
#include <pairstream/pair_model.hpp>
#include <pairstream/simulate.hpp>
#include <vector>

int main() {
  pairstream::Simulator machine({.process = "sensors"});
  pairstream::PairModel model(machine.dimension(), {.form = pairstream::PairForm::symmetric});
  for (int t = 0; t < 20'000; ++t) {
    const auto row = machine.next();
    model.update(row.readings, /*outcome=*/static_cast<double>(row.state));
  }

  // Each new row is compared with one from a thousand rows before.
  constexpr int trials = 1000;
  int right = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto earlier = machine.next();
    const std::vector<double> kept(earlier.readings.begin(), earlier.readings.end());
    for (int t = 0; t < 1000; ++t) machine.next();
    const auto later = machine.next();
    if ((model.compare(kept, later.readings) > 0) == (earlier.state == later.state)) ++right;
  }
  std::cout << right << " of " << trials << " pairs judged rightly\n";
  return right > 0.8 * trials ? 0 : 1;
}
