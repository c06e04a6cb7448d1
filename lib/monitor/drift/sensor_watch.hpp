#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "monitor/drift/conditioner.hpp"
#include "monitor/drift/context.hpp"
#include "monitor/drift/run_watch.hpp"
#include "monitor/drift/tracker.hpp"
#include "pairstream/drift_monitor.hpp"

namespace pairstream::drift {

/// Watches one sensor's level, roughness and spread. Its windows count readings, not rows, so a
/// sensor that reports seldom is watched like any other.
class SensorWatch {
 public:
  static constexpr std::size_t block_readings = 4;
  static constexpr std::size_t scales = 10;  ///< Windows of 16 to 8,192 readings.
  static constexpr std::size_t features = 3;

  Signal update(double reading, const Context& context) {
    swing_ = 0;
    if (std::isnan(reading)) {
      return silence_.extend(shortest_silence, context) ? Signal::silent : Signal::none;
    }
    reading = std::min(std::max(reading, -largest_reading), largest_reading);
    const std::uint64_t gap = silence_.length() + 1;
    if (gap > 1) [[unlikely]]
      bridge_gap(gap);
    silence_.end(context);
    if (reading != conditioner_.last()) {
      repeats_.end(context);
    } else if (repeats_.extend(shortest_stuck_run, context)) {
      return Signal::changed;
    } else if (repeats_.alarmed()) {
      return Signal::none;
    }
    const Conditioner::Features now = conditioner_.add(reading, gap);
    if (!conditioner_.primed()) [[unlikely]]
      return Signal::none;
    swing_ = now.swing;
    sums_[level] += now.level;
    sums_[roughness] += now.roughness;
    sums_[spread] += std::abs(now.swing);
    return ++summed_ < block_readings ? Signal::none : end_block(context);
  }

  /// Describes the change that `update` signalled, and starts a new regime.
  Finding accept(const Context& context);
  /// How near the sensor is to an alarm; over one, it is past it.
  [[nodiscard]] float strength(const Context& context) const;

  /// Positive if the last reading lay above its recent mean, and zero if there was none.
  [[nodiscard]] double swing() const { return swing_; }
  [[nodiscard]] bool armed() const {
    return tracker_[level].reference(Against::present, 0).armed();
  }
  [[nodiscard]] bool away() const { return tracker_.away(); }
  [[nodiscard]] std::uint64_t silent_rows() const { return silence_.length(); }
  /// In readings; zero until it is armed.
  [[nodiscard]] std::uint64_t longest_window() const;
  [[nodiscard]] SensorSummary summary(const Context& context) const;

  /// Whether loaded bytes are safe to run.
  [[nodiscard]] bool valid() const { return tracker_.valid(); }

 private:
  static constexpr std::uint64_t shortest_stuck_run = 16;
  static constexpr std::uint64_t shortest_silence = 32;
  /// Keeps the difference of two readings, and the sum of a block, finite.
  static constexpr double largest_reading = 1e300;

  enum Feature : std::size_t { level, roughness, spread };
  using Rules = Tracker<features, scales>::Rules;

  /// A feature on either side of a change, in the sensor's own units.
  struct Contrast {
    double before = 0;
    double after = 0;
  };

  // sensor_watch.cpp
  void bridge_gap(std::uint64_t gap);
  Signal end_block(const Context& context);
  [[nodiscard]] Rules rules(const Context& context) const;
  [[nodiscard]] double in_own_units(Feature feature, double value) const;

  // sensor_report.cpp
  [[nodiscard]] Finding describe_stuck() const;
  [[nodiscard]] Finding describe(const Strongest& found, const Rules& strictness) const;
  [[nodiscard]] DriftKind classify(const Strongest& found, Stretch stretch,
                                   const Rules& strictness) const;
  [[nodiscard]] Contrast contrast(Feature feature, std::size_t k, Stretch stretch) const;

  [[nodiscard]] double sigma(Against regime) const;
  [[nodiscard]] double distance_from(Against regime, double baseline) const;
  [[nodiscard]] SensorState state() const;
  [[nodiscard]] std::uint64_t rows_of(std::uint64_t readings) const;

  Conditioner conditioner_;
  std::array<double, features> sums_{};  ///< Of the block so far.
  std::uint64_t summed_ = 0;
  double swing_ = 0;

  RunWatch repeats_;
  RunWatch silence_;
  double unit_ = 0;  ///< Channels count in this, to fit a float. Zero until the sensor has moved.
  double rows_per_reading_ = 1;
  std::uint64_t block_row_ = 0;
  Tracker<features, scales> tracker_;
};

}  // namespace pairstream::drift
