#pragma once

#include "pairstream/ranker.hpp"
#include "support/streams.hpp"

namespace pairstream::testing {

inline Dataset curved_stream(std::size_t rows, std::uint64_t seed = 1) {
  return autoregressive(rows, 4, 0.5, curved, 0.1, seed);
}

/// Independent rows with their noiseless outcomes.
template <class Truth>
Dataset fresh(std::size_t sensors, Truth truth) {
  return autoregressive(2000, sensors, 0, truth, 0, /*seed=*/99);
}

inline Dataset fresh_curved() { return fresh(4, curved); }

inline Ranker trained(const Dataset& data, const RankerOptions& options = {}) {
  Ranker ranker(data.width(), options);
  ranker.update(data.rows(), data.outcomes);
  return ranker;
}

/// Teaches the order of two rows as an explicit pair.
inline RankerStep learn_order(Ranker& ranker, const Dataset& data, std::size_t a, std::size_t b) {
  if (data.outcomes[a] < data.outcomes[b]) std::swap(a, b);
  return ranker.update_pair(data[a], data[b]);
}

/// Replaces each reading of a column by `change(reading)`.
template <class Change>
Dataset with_column(Dataset data, std::size_t column, Change change) {
  for (std::size_t at = column; at < data.readings.size(); at += data.width()) {
    data.readings[at] = change(data.readings[at]);
  }
  return data;
}

}  // namespace pairstream::testing
