#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/anomaly/relations.hpp"
#include "monitor/anomaly/sensor_table.hpp"
#include "monitor/footprint.hpp"
#include "simd/channels.hpp"

namespace pairstream::anomaly {

namespace channels = simd::channels;

/// One stream's recent rows, smoothed into channels (see simd/channels.hpp) in a Normal's units.
struct Trace {
  explicit Trace(std::size_t dimension);

  [[nodiscard]] channels::Pass pass() {
    return {recent.data(), readings, residuals.data(),
            static_cast<float>(static_cast<std::int64_t>(age))};
  }
  void locate(Footprint& footprint) const;
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

  std::uint64_t age = 0;
  SensorTable<channels::recent::fields> recent;
  SensorTable<1> held;      ///< Each sensor's last reading.
  simd::Floats readings;    ///< Of the latest row, in the Normal's units. Not saved.
  simd::Floats residuals;   ///< Likewise.
  channels::Totals totals;  ///< Likewise.
};

/// A model of normal rows: the relations between the sensors, and each channel's mean and spread.
/// Each key has its own, and a fleet has one more that its new keys share.
class Normal {
 public:
  /// With each sensor's centre and inverse scale. A sensor whose centre is NaN, or whose inverse
  /// scale is zero, takes it from its first readings.
  Normal(std::span<const double> centres, std::span<const double> inverse_scales,
         double least_ridge);

  /// Adds the row to `trace`, and returns how unusual it is.
  const channels::Totals& judge(Row row, Trace& trace);
  /// The score that `judge` would give, or with no `past` that of the row alone.
  [[nodiscard]] double score(Row row, const Trace* past) const;
  /// Learns from the row that was just judged, with a weight of `rows` rows. Returns whether the
  /// sensors were regrouped, which restarts the relations.
  bool learn(Trace& trace, float rows, bool learn_relations = true);

  /// Sets the sensor's quantisation step, so that a change of one step is not scored as extreme.
  void set_resolution(std::size_t sensor, double step);

  /// The standard score of a smoothed value; zero until the channel has enough rows.
  [[nodiscard]] float standard(const Trace& trace, std::size_t channel, std::size_t sensor) const;
  [[nodiscard]] float usual(std::size_t field, std::size_t sensor) const {
    return usual_.at(field, sensor);
  }
  /// Turns a difference into the sensor's own units.
  [[nodiscard]] double in_own_units(double difference, std::size_t sensor) const;
  /// The sensor's reading in the row just judged, as predicted from the other sensors.
  [[nodiscard]] double expected(const Trace& trace, std::size_t sensor) const;
  [[nodiscard]] const Relations& relations() const { return relations_; }
  [[nodiscard]] std::size_t dimension() const { return centres_.size(); }

  /// Adds what `judge` uses, and with `learning` what `learn` does.
  void locate(Footprint& footprint, bool learning) const;
  /// Restarts the relations, and keeps the rest.
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  const channels::Totals& compare(const channels::Input& input, Trace& trace) const;
  void regroup(Membership membership);
  void refit();

  std::vector<double> centres_;
  std::vector<double> inverse_scales_;
  bool has_units_ = false;  ///< Every sensor has a centre and a scale. Not saved.
  SensorTable<channels::usual::fields> usual_;
  Relations relations_;
  Grouping grouping_;
  double least_ridge_;
  float allowance_;
  double rows_ = 0;  ///< Since the relations began.
  double next_fit_ = 0;
};

}  // namespace pairstream::anomaly
