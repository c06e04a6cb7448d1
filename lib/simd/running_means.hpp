#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace pairstream::simd {

/// Each mean is over about this many readings, and over all of them while they are fewer.
inline constexpr std::array<double, 4> mean_spans{2, 10, 32, 256};

/// The state of n series is these parts, each n numbers long, one after another. It starts as
/// zeros.
enum MeanPart : std::size_t {
  last_reading = mean_spans.size(),  ///< The means come first.
  mean_noise,                        ///< The mean distance of a reading from the second mean.
  reading_count,                     ///< Up to the longest span.
  mean_parts,
};

/// The terms that a reading gives: x, x - m for each mean m before it, |m1 - m4| and |m2 - m3|.
inline constexpr std::size_t mean_terms = mean_spans.size() + 3;

/// Adds a reading of each series to its means, and writes its terms, laid out like the state. NaN
/// leaves a series as it was, and gives NaN terms.
///
/// A reading is clipped to `reach` times the noise beyond both the last reading and the second
/// mean. A real step therefore passes in full from its second row, and a one-row glitch never does.
void update_means(std::span<const double> readings, double reach, double* state, float* terms);

}  // namespace pairstream::simd
