// Tells a stream that settles on a distribution, however slowly, from one that never does.
#include <iostream>
#include <pairstream/convergence_monitor.hpp>
#include <pairstream/simulate.hpp>

namespace {

bool converges(const pairstream::SimulatorOptions& options) {
  pairstream::Simulator stream(options);
  pairstream::ConvergenceMonitor monitor(stream.dimension());
  for (int t = 0; t < 100'000; ++t) monitor.update(stream.next().readings);

  const pairstream::ConvergenceSummary summary = monitor.summary();
  std::cout << options.process << ": distance " << summary.distance.value_or(0) << ", worth "
            << summary.effective_sample_size.value_or(0) << " independent rows\n";
  return summary.state == pairstream::Convergence::converging;
}

}  // namespace

int main() {
  const bool slow = converges({.process = "ar", .rho = 0.99});
  const bool walk = converges({.process = "random_walk"});
  return slow && !walk ? 0 : 1;
}
