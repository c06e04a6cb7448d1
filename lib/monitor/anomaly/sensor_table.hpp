#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "pairstream/rows.hpp"
#include "simd/channels.hpp"
#include "state/archive.hpp"

namespace pairstream::anomaly {

/// `Fields` floats for each sensor, laid out as simd/channels.hpp takes them. They start as zeros.
template <std::size_t Fields>
class SensorTable {
 public:
  explicit SensorTable(std::size_t sensors)
      : values_(simd::channels::in_whole_tiles(sensors) * Fields) {}

  float& at(std::size_t field, std::size_t sensor) { return values_[place(field, sensor)]; }
  [[nodiscard]] float at(std::size_t field, std::size_t sensor) const {
    return values_[place(field, sensor)];
  }
  float* data() { return values_.data(); }
  [[nodiscard]] const float* data() const { return values_.data(); }

  [[nodiscard]] std::size_t size() const { return values_.size(); }

  void change_columns(ColumnMap columns) {
    SensorTable next(columns.size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t field = 0; columns[j] && field < Fields; ++field) {
        next.at(field, j) = at(field, columns[j].value_or(0));
      }
    }
    *this = std::move(next);
  }

  void persist(state::Archive& archive) { archive.field("values", std::span(values_)); }

 private:
  static std::size_t place(std::size_t field, std::size_t sensor) {
    using simd::channels::tile;
    return (sensor / tile * Fields + field) * tile + sensor % tile;
  }

  simd::Floats values_;
};

}  // namespace pairstream::anomaly
