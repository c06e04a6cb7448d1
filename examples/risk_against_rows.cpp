// Theorem 4.3 of "On the Consistency of Kernel Methods with Dependent Observations", as a table:
// kernel regression reaches the least risk under a path's own limit, however its rows depend on
// each other, so long as their empirical distribution converges.
#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <pairstream/regressor.hpp>
#include <pairstream/simulate.hpp>
#include <string>

namespace {

constexpr std::array<std::size_t, 4> sizes{30, 300, 3000, 30'000};
constexpr std::uint64_t paths = 5;
constexpr double noise = 0.5;

double truth(double x) { return std::sin(2 * x) + x / 2; }

/// `limit` is far along the path, so its next rows stand for the path's limit.
double excess_risk(const pairstream::Regressor& regressor, pairstream::Simulator limit) {
  constexpr int rows = 2000;
  double sum = 0;
  for (int i = 0; i < rows; ++i) {
    const pairstream::Row x = limit.next().readings;
    std::array<double, 1> prediction{};
    regressor.predict(x, prediction);
    sum += std::pow(prediction[0] - truth(x[0]), 2);
  }
  return sum / rows;
}

std::array<double, sizes.size()> mean_excess_risks(const std::string& process) {
  std::array<double, sizes.size()> risks{};
  for (std::uint64_t seed = 1; seed <= paths; ++seed) {
    pairstream::Simulator inputs({.process = process, .sensors = 1, .seed = seed});
    pairstream::Simulator errors({.process = "independent", .sensors = 1, .seed = ~seed});
    pairstream::Simulator limit = inputs;
    for (std::size_t i = 0; i < 10 * sizes.back(); ++i) limit.next();

    pairstream::Regressor regressor(1);
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      while (regressor.summary().learned < sizes[s]) {
        const pairstream::Row x = inputs.next().readings;
        regressor.update(x, std::array{truth(x[0]) + noise * errors.next().readings[0]});
      }
      risks[s] += excess_risk(regressor, limit) / paths;
    }
  }
  return risks;
}

}  // namespace

int main() {
  struct Stream {
    const char* process;
    const char* kind;
    bool converges = true;
  };
  std::cout << "Risk above its minimum of " << noise * noise << ", mean of " << paths
            << " paths\n\n| process | kind |";
  for (const std::size_t size : sizes) std::cout << " n = " << size << " |";
  std::cout << "\n|---|---|---|---|---|---|\n" << std::fixed << std::setprecision(5);

  bool as_claimed = true;
  for (const Stream& stream : {Stream{"independent", "independent"},
                               {"ar", "mixing"},
                               {"alternating", "periodic"},
                               {"two_classes", "not ergodic"},
                               {"hilltop", "not ergodic (Example 3.8)"},
                               {"cantor", "not ergodic (Example 3.9)"},
                               {"trend", "has no limit", false}}) {
    const auto risks = mean_excess_risks(stream.process);
    std::cout << "| " << stream.process << " | " << stream.kind << " |";
    for (const double risk : risks) std::cout << ' ' << risk << " |";
    std::cout << '\n';
    as_claimed &= (risks.back() < 0.01 * noise * noise) == stream.converges;
  }
  return as_claimed ? 0 : 1;
}
