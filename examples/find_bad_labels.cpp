// Uses an exact fit to find suspect labels, and to measure the uncertainty of a score.
#include <array>
#include <cmath>
#include <iostream>
#include <pairstream/robustness.hpp>
#include <vector>

int main() {
  // A bearing is marked as worn when it runs above 65 degrees. One cool row is marked by mistake.
  constexpr std::size_t mistake = 130;
  std::vector<double> temperatures;
  std::vector<double> worn;
  for (int t = 0; t < 1000; ++t) {
    temperatures.push_back(60 + 15 * std::sin(t / 7.0));
    worn.push_back(temperatures.back() > 65 ? 1 : 0);
  }
  worn[mistake] = 1;
  const pairstream::ExactFit fit({pairstream::Rows(temperatures, 1), worn});

  const std::size_t suspect = pairstream::strongest(row_influence(fit), 1).front();
  std::cout << "the row at index " << suspect << " pulls the model most\n";

  const std::array cool{temperatures[mistake]};
  const std::vector<double> parts = responsibility(fit, cool);
  std::cout << "it lifts the score at " << cool[0] << " degrees by about " << parts[suspect]
            << '\n';

  const pairstream::Interval interval = bootstrap(fit, cool);
  std::cout << "that score lies between " << interval.lower << " and " << interval.upper << '\n';

  std::cout << "another such row has an influence of norm " << influence(fit, cool, 1).norm()
            << ", and no share of 1e-6 can move the model by more than "
            << contamination_bound(fit, 1e-6) << '\n';
  return suspect == mistake ? 0 : 1;
}
