#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "monitor/drift/channel.hpp"
#include "monitor/drift/conditioner.hpp"
#include "monitor/drift/departure.hpp"
#include "monitor/drift/finding.hpp"
#include "monitor/drift/run_watch.hpp"
#include "pairstream/drift_monitor.hpp"

namespace pairstream::drift {

/// Watches one sensor's level, roughness and spread. Its windows count readings, not rows, so a
/// sensor that reports seldom is watched like any other.
class SensorWatch {
 public:
  static constexpr std::size_t block_readings = 4;
  static constexpr std::size_t scales = 10;
  static constexpr std::size_t features = 3;

  enum class Signal { none, changed, recovered, silent };

  /// After Signal::changed, the caller must `accept` the change.
  Signal update(double reading, const Context& context);
  /// Describes the change and starts a new regime.
  Finding accept(const Context& context);
  /// How near the sensor is to an alarm; over one, it is past it.
  [[nodiscard]] float strength(const Context& context) const;

  /// Positive if the last reading lay above its recent mean, and zero if there was none.
  [[nodiscard]] double swing() const { return swing_; }
  [[nodiscard]] bool armed() const { return channels_[level].trusted(0).armed(); }
  [[nodiscard]] bool away() const { return departure_.away(); }
  [[nodiscard]] std::uint64_t silent_rows() const { return silence_.length(); }
  [[nodiscard]] std::uint64_t longest_window() const;
  [[nodiscard]] SensorSummary summary(const Context& context) const;

  /// Whether loaded bytes are safe to run.
  [[nodiscard]] bool valid() const { return departure_.scale() < scales; }

 private:
  enum Feature : std::size_t { level, roughness, spread };
  struct Strongest {
    Feature feature = level;
    Excess excess;
  };

  Signal end_block(const Context& context);
  [[nodiscard]] bool is_back(const Context& context);
  [[nodiscard]] bool is_homeward(const Context& context) const;
  [[nodiscard]] std::array<Strictness, features> strictness(const Context& context) const;
  [[nodiscard]] Strongest strongest(const Context& context) const;
  [[nodiscard]] Finding describe(const Context& context) const;
  [[nodiscard]] Finding describe_stuck() const;
  [[nodiscard]] double sigma(bool at_home) const;
  [[nodiscard]] std::uint64_t rows_of(std::uint64_t readings) const;

  Conditioner conditioner_;
  std::array<double, features> sums_{};  ///< Of the block so far.
  std::uint64_t summed_ = 0;
  double swing_ = 0;
  RunWatch repeats_;
  RunWatch silence_;
  double unit_ = 0;  ///< Channels count in this, to fit a float. Zero until the sensor has moved.
  double zero_ = 0;  ///< The level that the channel counts from.
  double rows_per_reading_ = 1;
  std::uint64_t block_row_ = 0;
  Departure departure_;
  std::array<Channel<scales>, features> channels_;
};

}  // namespace pairstream::drift
