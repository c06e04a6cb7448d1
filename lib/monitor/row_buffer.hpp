#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream {

/// Buffers a monitor's rows. In a fleet each monitor's state is out of the cache, so processing
/// several rows at a time loads it once for all of them.
class RowBuffer {
 public:
  RowBuffer(std::size_t width, std::size_t capacity) : width_(width), values_(width * capacity) {}

  /// Returns whether it is now full. Requires: a checked row, and room for it.
  bool add(Row row) {
    std::ranges::copy(row, values_.begin() + size_);
    size_ += width_;
    return size_ == values_.size();
  }

  /// Empties it. The rows stay valid until the next `add`.
  [[nodiscard]] Rows take() { return {take_values(), width_}; }
  /// The same, for a caller that changes them in place.
  [[nodiscard]] std::span<double> take_values() {
    return std::span(values_).first(std::exchange(size_, 0));
  }

  [[nodiscard]] bool fills_next() const { return size_ + width_ == values_.size(); }
  /// The memory that the next row uses: its own place, or all of it if the rows are then taken.
  [[nodiscard]] Row next_use() const {
    return fills_next() ? Row(values_) : Row(values_).subspan(size_, width_);
  }

  /// New columns are missing in the rows that wait. Requires: a checked map.
  void change_columns(ColumnMap columns) {
    RowBuffer next(columns.size(), values_.size() / width_);
    for (std::size_t start = 0; start < size_; start += width_) {
      for (const auto& source : columns) {
        next.values_[next.size_++] = source ? values_[start + *source] : missing;
      }
    }
    *this = std::move(next);
  }

  void persist(state::Archive& archive) {
    archive.field("size", size_);
    archive.require(size_ < values_.size() && size_ % width_ == 0,
                    "waiting rows must be whole and few");
    const auto waiting = std::span(values_).first(size_);
    archive.field("values", waiting);
    archive.require(std::ranges::none_of(waiting, [](double value) { return std::isinf(value); }),
                    "readings must be finite");
  }

 private:
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<double> values_;
};

}  // namespace pairstream
