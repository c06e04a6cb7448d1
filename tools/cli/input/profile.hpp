#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/cells.hpp"

namespace pairstream::cli {

enum class ColumnKind { empty, numbers, counter, times, text };

/// This many numbers in a row make a column one of numbers, whatever text it holds besides.
inline constexpr std::size_t numbers_beyond_doubt = 10;

/// What the first cells of one column say about it.
class Profile {
 public:
  void observe(std::string_view text, const MissingValues& missing_values);
  /// Without the unit that the column's first number had. A cell with another unit stays text.
  [[nodiscard]] std::string_view without_unit(std::string_view text) const {
    return text.ends_with(unit_) ? text.substr(0, text.size() - unit_.size()) : text;
  }

  /// A name such as "index" makes a counter of rising numbers that could otherwise be readings.
  [[nodiscard]] ColumnKind kind(std::string_view name) const;
  /// Whether more cells could no longer change `kind`, short of a text column turning to numbers.
  [[nodiscard]] bool settled() const;
  /// Whether nearly every step between its numbers is down.
  [[nodiscard]] bool falls() const { return mostly_falls(steps_up_, steps_down_); }
  [[nodiscard]] static bool mostly_falls(std::size_t up, std::size_t down) {
    return down >= numbers_beyond_doubt && down >= 9 * up;
  }
  /// Whether its numbers are all dates such as 20240115 or 20240115083000.
  [[nodiscard]] bool has_compact_dates() const { return numbers_ > 0 && compact_ == numbers_; }

  /// Cells that make sense only with a decimal point, less those that do only with a comma.
  [[nodiscard]] std::ptrdiff_t lead_of_points() const { return lead_of_points_; }
  [[nodiscard]] std::size_t numbers() const { return numbers_; }
  [[nodiscard]] std::size_t ones() const { return ones_; }
  /// The first cells that are not numbers.
  [[nodiscard]] const std::vector<std::string>& examples() const { return examples_; }
  [[nodiscard]] std::size_t words() const { return words_; }

 private:
  [[nodiscard]] bool rises() const { return 4 * steps_down_ <= steps_up_; }
  /// Whether its numbers are all dates on a common clock, and nearly always move one way.
  [[nodiscard]] bool is_clock() const;

  std::size_t numbers_ = 0;
  std::size_t words_ = 0;
  std::size_t ones_ = 0;
  std::size_t fractions_ = 0;
  std::size_t compact_ = 0;
  std::size_t clock_values_ = 0;
  std::size_t run_ = 0;  // Numbers since the last word.
  std::size_t steps_of_one_ = 0;
  std::size_t steps_up_ = 0;
  std::size_t steps_down_ = 0;
  std::ptrdiff_t lead_of_points_ = 0;
  bool surely_numbers_ = false;
  std::optional<double> last_;
  std::string unit_;
  std::vector<std::string> examples_;
};

}  // namespace pairstream::cli
