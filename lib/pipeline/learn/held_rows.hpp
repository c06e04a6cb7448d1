#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/rows.hpp"
#include "pipeline/recall/history_layout.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// A row that was scored before its outcome was known. It borrows its readings, time and history.
struct HeldRow {
  Row readings{};
  std::uint64_t row = 0;  ///< Zero where there is no row to learn from.
  double score = missing;
  double age = 0;  ///< Of its machine.
  std::string_view time{};
  History history{};  ///< As it was when the row came. Empty or missing if it had none.
};

/// Numbered slots for such rows, in flat arrays that grow as slots are used.
class HeldRows {
 public:
  explicit HeldRows(std::size_t dimension) : dimension_(dimension) {}

  [[nodiscard]] static std::size_t bytes_per_row(std::size_t dimension, bool history);
  [[nodiscard]] std::size_t size() const { return stamps_.size(); }
  /// Valid until the slots next change.
  [[nodiscard]] HeldRow operator[](std::size_t slot) const;
  [[nodiscard]] std::uint64_t row(std::size_t slot) const { return stamps_[slot].row; }
  /// The number of slots that hold a row.
  [[nodiscard]] std::size_t occupied() const;

  /// `slot` may be size(), which adds one.
  void put(std::size_t slot, const HeldRow& row);
  void vacate(std::size_t slot) { stamps_[slot].row = 0; }
  void resize(std::size_t size);
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  struct Stamp {
    std::uint64_t row;
    double score;
    double age;
  };

  std::size_t dimension_;
  std::vector<double> readings_;
  std::vector<Stamp> stamps_;
  std::vector<std::string> times_;
  std::size_t history_width_ = 0;  ///< Zero until a row has brought a history.
  std::vector<float> histories_;
};

}  // namespace pairstream::pipeline
