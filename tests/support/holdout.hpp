#pragma once

#include <algorithm>
#include <array>

#include "support/streams.hpp"

namespace pairstream::testing {

inline constexpr std::array holdout_streams{"occupancy", "elec2", "noaa_weather", "skab_valve1",
                                            "cmapss_fd001"};

/// The first 70% of a stream's first 20,000 rows are learned, and the rest are scored frozen.
struct Holdout {
  explicit Holdout(const Dataset& data)
      : end(std::min<std::size_t>(data.size(), 20'000)), learned(end * 7 / 10) {}

  template <class Model>
  [[nodiscard]] double judge(const Model& model, const Dataset& data) const {
    return concordance(model, data.rows().slice(learned, end - learned),
                       std::span(data.outcomes).subspan(learned, end - learned));
  }

  std::size_t end;
  std::size_t learned;
};

/// Sets 2% of the outcomes to 1e9 or -1e9, and one reading in 0.5% of the rows to 1e6.
inline Dataset contaminated(Dataset data, std::uint64_t seed) {
  Random random(seed);
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (random.uniform() < 0.02) data.outcomes[i] = random.below(2) == 0 ? 1e9 : -1e9;
    if (random.uniform() < 0.005)
      data.readings[i * data.width() + random.below(data.width())] = 1e6;
  }
  return data;
}

}  // namespace pairstream::testing
