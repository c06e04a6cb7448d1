#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/drift/sensor_watch.hpp"
#include "monitor/drift/share_watch.hpp"

namespace pairstream::drift {

/// Watches how often two sensors are on the same side of their recent means. That measures their
/// correlation whatever their units and tails, and costs four bit counts per block.
///
/// It watches all pairs up to 65 columns, and beyond that each column with the 32 on either side,
/// so that time and memory stay linear.
class RelationWatch {
 public:
  static constexpr std::size_t block_rows = 64;
  /// `update` is called once in this many rows.
  static constexpr std::size_t step_rows = 16;

  /// With no sensors, it watches nothing and takes no room.
  RelationWatch(std::size_t dimension, const Context& context);

  void update(SensorWatch& sensors, const Context& context, News& news);
  /// Requires: a checked map.
  void inherit(const RelationWatch& old, ColumnMap columns);

  void persist(state::Archive& archive);

 private:
  std::vector<std::uint64_t> above_;  ///< See simd::Sides.
  std::vector<std::uint64_t> below_;
  ShareWatch pairs_;
};

}  // namespace pairstream::drift
