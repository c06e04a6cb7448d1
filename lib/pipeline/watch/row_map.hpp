#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "state/archive.hpp"

namespace pairstream::pipeline {

/// Turns a monitor's count of one key's rows into the stream's row numbers, in bounded memory.
///
/// It keeps the points (knots) at which the spacing of the key's rows changed. The answer is exact
/// back to the latest 128 knots, which at a steady spacing is the whole stream, and interpolated
/// before that.
class RowMap {
 public:
  static constexpr std::size_t most_knots = 256;

  /// The key's next row is the stream's `row`.
  void add(std::uint64_t row);
  [[nodiscard]] std::uint64_t stream_row(std::uint64_t count) const;
  [[nodiscard]] std::uint64_t size() const { return last_.count; }
  /// Where `add` writes next, to prefetch.
  [[nodiscard]] const void* frontier() const { return knots_.data() + knots_.size(); }
  void persist(state::Archive& archive);

 private:
  struct Knot {
    std::uint64_t count = 0;
    std::uint64_t row = 0;
  };

  void thin();

  Knot last_;
  std::uint64_t pace_ = 0;
  std::vector<Knot> knots_;
};

}  // namespace pairstream::pipeline
