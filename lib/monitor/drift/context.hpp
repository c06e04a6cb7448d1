#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "monitor/drift/constants.hpp"
#include "monitor/multiscale/series.hpp"
#include "pairstream/events.hpp"
#include "simd/sensor_features.hpp"

namespace pairstream::state {
class Archive;
}

// Types shared by the monitor and its watches, each of which tests one aspect of the stream.
namespace pairstream::drift {

/// What a watch needs to know about the present block of rows.
struct Context {
  const Constants* constants = &chosen_constants;
  std::uint64_t row = 0;  ///< The block's last. It counts known-good rows too.

  float surprise = 0;  ///< The log of the number of readings per allowed false alarm.
  /// One at the default `false_alarm_rows`, and less at a smaller one. It scales the margins that
  /// are not derived from a probability.
  float caution = 1;
  bool known_good = false;
  /// Known-good rows were given, so the stream is not treated as young.
  bool was_shown_states = false;

  /// Counts from 1.
  [[nodiscard]] std::uint64_t block() const {
    return (row + simd::block_rows - 1) / simd::block_rows;
  }
  [[nodiscard]] float young_rows() const {
    return was_shown_states ? 0 : caution * constants->young_rows;
  }
  /// Whether the stream is so young that a stop or a start may be part of its normal duty cycle.
  [[nodiscard]] bool may_show_new_states() const {
    return static_cast<float>(row) < 1.5F * young_rows();
  }

  /// For series whose finest blocks are `rows` long.
  [[nodiscard]] multiscale::Learning learning(std::size_t rows) const;
  /// With `extra` surprise, and no floor or grain.
  [[nodiscard]] multiscale::Strictness strictness(float extra) const;
};

/// The property of a sensor, or of a pair of sensors, that is watched.
enum class Aspect : std::uint8_t { readings, repeats, silence, gaps, relation };

struct Source {
  Aspect aspect = Aspect::readings;
  std::uint16_t sensor = 0;
  std::uint16_t other = 0;  ///< The later sensor of a relation; otherwise `sensor` again.

  Source() = default;
  Source(Aspect of, std::size_t first, std::size_t second)
      : aspect(of),
        sensor(static_cast<std::uint16_t>(first)),
        other(static_cast<std::uint16_t>(second)) {}
  Source(Aspect of, std::size_t only) : Source(of, only, only) {}

  [[nodiscard]] bool fits(std::size_t dimension) const {
    return aspect <= Aspect::relation && sensor <= other && other < dimension;
  }
  auto operator<=>(const Source&) const = default;
};

/// The value after a change. Changes of one source to the same place count as the same change.
struct Place {
  bool is_size = false;  ///< `value` is the log of an amount of noise, and not a level.
  double value = 0;
  double tolerance = 0;
};

/// The strength of a finding that no limit applies to.
inline constexpr float past_any_limit = std::numeric_limits<float>::max();

/// A change in one source. Several may belong to one drift.
struct Finding {
  Source source;
  DriftKind kind = DriftKind::level;
  float strength = 0;  ///< The deviation as a multiple of its limit.
  std::uint64_t onset = 0;
  double before = 0;
  double after = 0;
  double severity = 0;
  Place place;
  std::uint64_t due = 0;   ///< Not to be reported before this row, since it may be a recovery.
  bool continues = false;  ///< It continues a change that was already found.
  bool creeps = false;     ///< It was gradual.
  bool switches =
      false;  ///< It is a jump to or from a constant, as when a machine stops or starts.
};

/// The findings and returns in one block of rows. Nearly always empty.
struct News {
  std::vector<Finding> findings;
  std::vector<Source> returns;  ///< Sources that are back at their first baseline.

  [[nodiscard]] bool empty() const { return findings.empty() && returns.empty(); }
};

/// A baseline that was constant has no standard deviation, so any distance from it counts as ten.
[[nodiscard]] inline double in_sigmas(double distance, double sigma) {
  if (sigma > 0) return std::min(std::numeric_limits<double>::max(), distance / sigma);
  return distance > 0 ? 10 : 0;
}

/// The row at which something began that is `age` rows old at `row`.
[[nodiscard]] inline std::uint64_t onset_of(double age, std::uint64_t row) {
  return age >= 1 && age < static_cast<double>(row) ? row + 1 - static_cast<std::uint64_t>(age) : 1;
}

}  // namespace pairstream::drift
