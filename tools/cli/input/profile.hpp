#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/cells.hpp"

namespace pairstream::cli {

enum class ColumnKind { empty, numbers, counter, text };

/// What the first cells of one column say about it.
class Profile {
 public:
  void observe(std::string_view text, const MissingValues& missing_values);
  /// Without the unit that the column's first cell had. A cell with another unit stays text.
  [[nodiscard]] std::string_view without_unit(std::string_view text) const {
    return text.ends_with(unit_) ? text.substr(0, text.size() - unit_.size()) : text;
  }

  /// A name such as "index" makes a counter of rising numbers that could otherwise be readings.
  [[nodiscard]] ColumnKind kind(std::string_view name) const;
  /// Whether enough cells have been seen to stop looking.
  [[nodiscard]] bool settled() const;

  /// Cells that make sense only with a decimal point, less those that do only with a comma.
  [[nodiscard]] std::ptrdiff_t lead_of_points() const { return lead_of_points_; }
  [[nodiscard]] std::size_t numbers() const { return numbers_; }
  /// The cells that are not numbers: all those that look like times, or else the first.
  [[nodiscard]] const std::vector<std::string>& examples() const { return examples_; }
  [[nodiscard]] std::size_t words() const { return words_; }

 private:
  std::size_t numbers_ = 0;
  std::size_t words_ = 0;
  std::size_t steps_of_one_ = 0;
  std::size_t steps_up_ = 0;
  std::size_t steps_down_ = 0;
  std::ptrdiff_t lead_of_points_ = 0;
  std::optional<double> last_;
  std::string unit_;
  std::vector<std::string> examples_;
};

}  // namespace pairstream::cli
