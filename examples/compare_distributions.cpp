// Embeds each machine's readings, merges the healthy ones, and measures the distance to another.
#include <iostream>
#include <pairstream/mean_embedding.hpp>
#include <pairstream/simulate.hpp>

namespace {

pairstream::MeanEmbedding embed(const pairstream::SimulatorOptions& options) {
  pairstream::Simulator machine(options);
  pairstream::MeanEmbedding embedding(machine.dimension());
  for (int t = 0; t < 20'000; ++t) embedding.update(machine.next().readings);
  return embedding;
}

}  // namespace

int main() {
  auto healthy = embed({.process = "ar", .seed = 1});
  healthy.merge(embed({.process = "ar", .seed = 2}));

  const pairstream::Change noisy{.kind = pairstream::ChangeKind::variance, .size = 4};
  const double to_healthy = healthy.mmd(embed({.process = "ar", .seed = 3}));
  const double to_noisy = healthy.mmd(embed({.process = "ar", .change = noisy, .seed = 3}));
  std::cout << "MMD to another healthy machine " << to_healthy << ", to a noisy one " << to_noisy
            << '\n';
  return to_noisy > 3 * to_healthy ? 0 : 1;
}
