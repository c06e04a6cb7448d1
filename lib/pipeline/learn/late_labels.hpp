#pragma once

#include <cstddef>
#include <cstdint>

#include "pairstream/observation.hpp"
#include "pipeline/learn/held_rows.hpp"

// Per-key storage for rows whose outcomes arrive later.
namespace pairstream::pipeline {

/// One key's last `delay` rows.
class DelayLine {
 public:
  DelayLine(std::size_t dimension, std::size_t delay) : rows_(dimension), delay_(delay) {}

  /// The row whose outcome comes with the next one.
  [[nodiscard]] HeldRow due() const { return rows_.size() < delay_ ? HeldRow{} : rows_[next_]; }
  void push(const HeldRow& row);
  [[nodiscard]] std::size_t pending() const { return rows_.occupied(); }
  void change_columns(ColumnMap columns) { rows_.change_columns(columns); }
  void persist(state::Archive& archive);

 private:
  HeldRows rows_;
  std::size_t delay_;
  std::size_t next_ = 0;
};

/// Evenly spaced rows from the whole of one machine's life so far.
class LifeSample {
 public:
  /// Adjacent rows are nearly equal, so more would add little and would overweight long lives.
  static constexpr std::size_t most_rows = 128;

  explicit LifeSample(std::size_t dimension) : rows_(dimension) {}

  void offer(const HeldRow& row);
  [[nodiscard]] const HeldRows& rows() const { return rows_; }
  /// The rows of the life that each sampled row represents.
  [[nodiscard]] double stride() const { return static_cast<double>(stride_); }
  void clear();
  void change_columns(ColumnMap columns) { rows_.change_columns(columns); }
  void persist(state::Archive& archive);

 private:
  std::uint64_t offered_ = 0;
  std::uint64_t stride_ = 1;
  HeldRows rows_;
};

/// One key's rows whose outcomes come after a delay, or with the end of its life.
struct UnlabelledRows {
  UnlabelledRows(std::size_t dimension, std::size_t delay)
      : delayed(dimension, delay), life(dimension) {}

  void grow_older(const Observation& observation);
  [[nodiscard]] std::size_t pending() const { return delayed.pending() + life.rows().size(); }
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

  double age = 0;  ///< Its latest clock, or else its running rows.
  bool clocked = false;
  /// The hashed id of the lot (rows that share an id) that it is sending, if that lot's outcome
  /// arrived first.
  std::uint64_t early_lot = 0;
  DelayLine delayed;
  LifeSample life;
};

}  // namespace pairstream::pipeline
