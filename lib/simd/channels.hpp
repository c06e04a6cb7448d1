#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/matrix.hpp"

// The anomaly score's loops over sensors. Each sensor gives four series, and each series is
// smoothed over four spans of rows. A channel is one series at one span, so a sensor has sixteen.
// docs/anomalies.md has the method.
namespace pairstream::simd::channels {

enum Series : std::size_t {
  reading,
  residual,       ///< What the other sensors do not explain of the reading.
  reading_step,   ///< The size of what the reading's own past does not explain.
  residual_step,  ///< The residual's distance from its mean over the last few rows.
  series_count
};
inline constexpr std::array<float, 4> spans{1, 4, 16, 64};
inline constexpr std::size_t slowest = spans.size() - 1;
inline constexpr std::size_t count = series_count * spans.size();

/// A table has a block for each `tile` sensors, and a block has `tile` floats for each field.
inline constexpr std::size_t tile = 8;
constexpr std::size_t in_whole_tiles(std::size_t sensors) {
  return (sensors + tile - 1) / tile * tile;
}

/// A reading's channel and its residual's are neighbours, so that one wide vector holds both.
constexpr std::size_t channel(std::size_t series, std::size_t span) {
  return (series / 2 * spans.size() + span) * 2 + series % 2;
}
constexpr std::size_t span_of(std::size_t channel) { return channel / 2 % spans.size(); }

/// The fields of the table of what is normal. `mean`, `variance`, `inverse_sd` and `weight` have an
/// entry for each channel. Only learning uses those from `weight` on.
namespace usual {
enum Field : std::size_t {  // NOLINT(readability-enum-initial-value)
  mean = 0,
  variance = mean + count,
  inverse_sd = variance + count,  ///< Zero until the channel has enough rows to be scored.
  /// The lag-one autoregression coefficient of a reading about its recent mean.
  persistence = inverse_sd + count,
  rounding,  ///< The variance that a coarse sensor's rounding alone would give.
  weight,    ///< The rows that it has learned from.
  lag_square = weight + count,
  lag_product,
  fields
};
}  // namespace usual

/// The fields of the table of one stream's recent rows.
namespace recent {
enum Field : std::size_t {  // NOLINT(readability-enum-initial-value)
  smoothed = 0,             ///< An entry for each channel.
  lag = smoothed + count,   ///< The last reading's distance from the recent mean.
  lead,                     ///< This reading's.
  residual_level,           ///< Smoothed like its second channel, but not limited to `farthest`.
  blame,                    ///< The sensor's weighted sum of squared standard scores.
  fields
};
}  // namespace recent

/// The buffers for one row. Each array is padded, and NaN is missing.
struct Pass {
  float* recent;
  std::span<float> readings;
  const float* residuals;
  float age;  ///< The rows that `recent` has seen, this one included.
};

/// The statistics that can raise an anomaly. First, for each span, the sum of the amounts by which
/// standard scores exceed an allowance: that detects a fault in many sensors. Then, for each span,
/// the largest standard score of a residual, or at the first span of a residual's step: that
/// detects a fault in one.
using Evidence = std::array<float, 2 * spans.size()>;

struct Totals {
  float score = 0;  ///< The weighted mean of the squared standard scores, each capped.
  Evidence evidence{};
  float beyond = 0;  ///< The largest standard score that was limited to `farthest`, if any was.
  std::uint32_t sensor = 0;  ///< With the most blame.
};

/// Values are clipped to this many standard deviations.
inline constexpr float farthest = 30;

/// A row, and what puts it in common units: (reading - centre) inverse_scale.
struct Input {
  std::span<const double> row;
  const double* centres;
  const double* inverse_scales;
};

struct Taken {
  bool whole = true;  ///< No reading is missing.
  float beyond = 0;   ///< As in Totals.
};

/// Writes the readings in those units, limited to `farthest`, and copies those that are present to
/// `held`.
Taken take(const float* usual, const Input& input, std::span<float> readings, float* held);
/// residuals = the last row of `weights` + the sum of values[k] times its row k.
void explain(const Block& weights, const float* values, float* residuals);
/// Updates the smoothed values with a row, and compares them with what is normal.
void judge(const float* usual, const Pass& pass, float allowance, Totals& totals);
/// Learns from the judged row, with a weight of `rows` rows. `trust` receives a factor from 0 to 1
/// for each sensor, which is lower for an outlying reading.
void learn(float* usual, const Pass& pass, float rows, float* trust);

/// Adds weight x x' to the upper triangle of `sums`, and weight x to one more row. Each
/// row, like `x`, is padded to whole tiles.
void add_moments(const float* x, std::size_t size, double weight, double* sums);

}  // namespace pairstream::simd::channels
