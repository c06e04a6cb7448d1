#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/random.hpp"
#include "pairstream/fleet.hpp"
#include "support/concordance.hpp"
#include "support/dataset.hpp"

// The C-MAPSS engines as a fleet that learns from nothing but its failures.
namespace pairstream::testing {

struct Engine {
  std::size_t first = 0;  ///< Its first row in the data.
  std::size_t life = 0;
};

struct TurbofanResult {
  double concordance = 0;  ///< With remaining life, on the engines that were held out.
  double by_age = 0;       ///< Of age alone.
  double same_age = 0;     ///< Among pairs of engines of the same age.
};

inline std::vector<Engine> engines_of(const Dataset& data) {
  std::vector<Engine> engines;
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (i == 0 || data.keys[i] != data.keys[i - 1]) engines.push_back({i, 0});
    ++engines.back().life;
  }
  return engines;
}

/// With `removals`, a random half of the engines leave at a random age.
inline Fleet learn_from_failures(const Dataset& data, std::span<const Engine> engines,
                                 bool removals, std::uint64_t seed) {
  Fleet fleet({data.columns}, {.learning = Learning::failures, .ranker = {.seed = seed}});
  Random random(seed);
  std::size_t to_remove = removals ? engines.size() / 2 : 0;
  for (std::size_t e = 0; e < engines.size(); ++e) {
    const auto [first, life] = engines[e];
    const bool removed = random.below(engines.size() - e) < to_remove;
    to_remove -= removed;
    const std::size_t rows = removed ? 1 + random.below(life - 1) : life;
    for (std::size_t age = 1; age <= rows; ++age) {
      const Status ending = removed ? Status::removed : Status::failed;
      fleet.update({.readings = data[first + age - 1],
                    .key = data.keys[first],
                    .status = age == rows ? ending : Status::running});
    }
  }
  return fleet;
}

/// Learns the first 67 engines and scores the other 29.
inline TurbofanResult turbofans(const Dataset& data, bool removals, std::uint64_t seed) {
  constexpr std::size_t learned = 67;
  const std::vector<Engine> engines = engines_of(data);
  const Fleet fleet = learn_from_failures(data, std::span(engines).first(learned), removals, seed);
  std::vector<double> scores;
  std::vector<double> ages;
  std::vector<double> urgency;
  for (const auto [first, life] : std::span(engines).subspan(learned)) {
    for (std::size_t age = 0; age < life; ++age) {
      scores.push_back(fleet.score(data[first + age]));
      ages.push_back(static_cast<double>(age));
      urgency.push_back(-data.outcomes[first + age]);
    }
  }
  double pairs = 0;
  double right = 0;
  for (std::size_t i = 0; i < ages.size(); ++i) {
    for (std::size_t j = 0; j < ages.size(); ++j) {
      if (ages[i] != ages[j] || urgency[i] <= urgency[j]) continue;
      ++pairs;
      right += scores[i] == scores[j] ? 0.5 : scores[i] > scores[j];
    }
  }
  return {concordance(scores, urgency), concordance(ages, urgency), right / pairs};
}

}  // namespace pairstream::testing
