#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/random.hpp"
#include "pipeline/learn/held_rows.hpp"

namespace pairstream::pipeline {

/// A bounded sample of the rows of machines that are still running, and how long each has run
/// since. A life is identified by a nonzero number.
class RunningLives {
 public:
  RunningLives(std::size_t dimension, std::size_t capacity)
      : rows_(dimension), capacity_(capacity) {}

  /// The life has reached the row's age. The row's readings may be empty.
  void offer(std::uint64_t life, const HeldRow& row, Random& random);
  void end(std::uint64_t life);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// Its `row` field holds the number of its life.
  [[nodiscard]] HeldRow operator[](std::size_t i) const { return rows_[i]; }
  /// The age that its life has reached since.
  [[nodiscard]] double age_reached(std::size_t i) const { return ages_.at(rows_.row(i)); }
  /// The number of rows that it represents.
  [[nodiscard]] double weight(std::size_t i) const { return weights_[i]; }

  void change_columns(ColumnMap columns) { rows_.change_columns(columns); }
  void persist(state::Archive& archive);

 private:
  template <class Keep>
  void keep_if(const Keep& keep);

  HeldRows rows_;
  std::vector<double> weights_;
  std::size_t capacity_;
  double stride_ = 1;                               ///< One new row in this many is kept.
  std::unordered_map<std::uint64_t, double> ages_;  ///< Of the lives that have rows here.
};

}  // namespace pairstream::pipeline
