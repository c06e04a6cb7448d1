// Scores each row of a stream, then learns from it.
#include <array>
#include <cmath>
#include <iostream>
#include <pairstream/ranker.hpp>

int main() {
  pairstream::Ranker ranker(/*dimension=*/2);

  // Wear is worst when the machine runs hot and shakes.
  for (int t = 0; t < 5000; ++t) {
    const double temperature = 60 + 15 * std::sin(t / 50.0);
    const double vibration = 2 + std::sin(t / 7.0);
    ranker.update(std::array{temperature, vibration}, /*outcome=*/temperature * vibration);
  }

  const std::array calm{50.0, 1.2};
  const std::array rough{72.0, 2.8};
  std::cout << "calm ranks at " << ranker.rank(calm) << ", rough at " << ranker.rank(rough) << '\n';

  // The saved bytes hold everything, so a restored ranker gives the same answers.
  const auto restored = pairstream::Ranker::load(ranker.save());
  return restored.compare(rough, calm) > 0 ? 0 : 1;
}
