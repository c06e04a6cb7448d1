#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include "simd/matrix.hpp"

namespace pairstream::simd {

/// The same few numbers for each of many series, laid out so that one field of neighbouring series
/// fills a vector. Series are grouped in tiles, and the layout is the same on every processor.
class LaneTable {
 public:
  LaneTable(std::size_t series, std::size_t fields)
      : shift_(std::countr_zero(tile_for(series))),
        fields_(fields),
        padded_((series + tile() - 1) / tile() * tile()),
        values_(padded_ * fields) {}

  /// The number of series in a tile, which is also the distance between one series' fields.
  [[nodiscard]] std::size_t tile() const { return std::size_t{1} << shift_; }
  /// The number of series, rounded up to whole tiles.
  [[nodiscard]] std::size_t padded_lanes() const { return padded_; }

  [[nodiscard]] float& operator()(std::size_t lane, std::size_t field) {
    return values_[index(lane, field)];
  }
  [[nodiscard]] const float& operator()(std::size_t lane, std::size_t field) const {
    return values_[index(lane, field)];
  }

  void fill(std::size_t lane, float value) {
    for (std::size_t field = 0; field < fields_; ++field) (*this)(lane, field) = value;
  }
  /// Requires: a table with the same fields.
  void copy(std::size_t lane, const LaneTable& from, std::size_t from_lane) {
    for (std::size_t field = 0; field < fields_; ++field)
      (*this)(lane, field) = from(from_lane, field);
  }

  [[nodiscard]] std::span<float> values() { return values_; }
  [[nodiscard]] std::span<const float> values() const { return values_; }

 private:
  /// Wide tiles are quicker, but those that are not full waste memory.
  static std::size_t tile_for(std::size_t series) {
    if (series > 24) return 16;
    if (series > 4) return 8;
    return series > 1 ? 4 : 1;
  }

  [[nodiscard]] std::size_t index(std::size_t lane, std::size_t field) const {
    return (((lane >> shift_) * fields_ + field) << shift_) + (lane & (tile() - 1));
  }

  std::size_t shift_;
  std::size_t fields_;
  std::size_t padded_;
  Floats values_;
};

}  // namespace pairstream::simd
