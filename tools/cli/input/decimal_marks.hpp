#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "input/cells.hpp"

namespace pairstream::cli {

/// Which decimal mark each column has. A column's own cells decide, and failing those the others'.
class DecimalMarks {
 public:
  /// `given` is --decimal, and `delimiter` is nothing for JSON.
  DecimalMarks(std::optional<char> given = {}, std::optional<char> delimiter = {})
      : given_(given), delimiter_(delimiter) {}

  void resize(std::size_t columns);
  /// Counts cells that make sense only with a point, or with a negative `lead` only with a comma.
  /// They speak for the other columns too if `of_sensor`.
  void add_evidence(std::size_t column, std::ptrdiff_t lead, bool of_sensor);

  /// The mark of the column's plain numbers. While it is unknown it is one that no number has, so
  /// that only whole numbers are read without a closer look.
  [[nodiscard]] char of(std::size_t column) const { return marks_[column]; }
  /// The cell's value. Nothing if it has two and nothing decides, or if it does not fit --decimal.
  [[nodiscard]] std::optional<double> read(std::size_t column, const Cell& cell, bool has_comma);
  [[nodiscard]] bool is_known(std::size_t column) const { return marks_[column] != unknown; }

 private:
  static constexpr char unknown = '\n';

  [[nodiscard]] char mark_for(std::ptrdiff_t own_lead) const;

  std::optional<char> given_;
  std::optional<char> delimiter_;
  std::vector<char> marks_;
  std::vector<std::ptrdiff_t> leads_;
  std::ptrdiff_t lead_in_file_ = 0;
};

}  // namespace pairstream::cli
