#include "input/profile.hpp"

#include <algorithm>
#include <cmath>

#include "input/limits.hpp"
#include "input/text.hpp"
#include "input/times.hpp"

namespace pairstream::cli {

void Profile::observe(std::string_view text, const MissingValues& missing_values) {
  if (numbers_ == 0) unit_ = unit_in(text);
  const Cell cell = read_cell(without_unit(text), missing_values);
  if (cell.kind == Cell::Kind::missing) return;
  if (cell.kind != Cell::Kind::number) {
    constexpr std::size_t longest_example = 100;
    ++words_;
    run_ = 0;
    if (examples_.size() < max_preview_rows)
      examples_.emplace_back(text.substr(0, longest_example));
    return;
  }
  if (compact_ == numbers_ && compact_seconds(text)) ++compact_;
  ++numbers_;
  lead_of_points_ += (cell.with_point ? 1 : 0) - (cell.with_comma ? 1 : 0);
  const double value = cell.with_point.value_or(cell.with_comma.value_or(0));
  const bool whole = value == std::floor(value);
  clock_values_ += could_be_clock(value) ? 1 : 0;
  ones_ += value == 1 ? 1 : 0;
  fractions_ += whole ? 0 : 1;
  surely_numbers_ |= std::max(++run_, fractions_) >= numbers_beyond_doubt;
  if (last_) {
    steps_of_one_ += value == *last_ + 1 && whole ? 1 : 0;
    steps_up_ += value > *last_ ? 1 : 0;
    steps_down_ += value < *last_ ? 1 : 0;
  }
  last_ = value;
}

bool Profile::is_clock() const {
  return clock_values_ == numbers_ && (falls() || mostly_falls(steps_down_, steps_up_));
}

ColumnKind Profile::kind(std::string_view name) const {
  if (numbers_ + words_ == 0) return ColumnKind::empty;
  if (words_ > numbers_ && !surely_numbers_) {
    return looks_like_time(examples_[0]) ? ColumnKind::times : ColumnKind::text;
  }

  // A sensor could take fewer steps of one by chance. A logger may lose or repeat a row in ten.
  // A count that starts again, such as the age of each machine in turn, is a useful feature.
  constexpr std::size_t least_steps = 8;
  const std::size_t steps = numbers_ - 1;
  if (is_clock()) return ColumnKind::times;
  if (steps >= least_steps && has_compact_dates() && steps_up_ > 0) return ColumnKind::times;
  const bool counts = steps >= least_steps && steps_down_ == 0 && 10 * steps_of_one_ >= 9 * steps;
  constexpr std::string_view counter_names =
      "# row rowid rownumber index idx id record recordnumber seq sequence counter unnamed:0 "
      "table timestamp ts epoch date datetime";
  const bool is_counter = counts || (rises() && is_one_of(fold(name), counter_names));
  return is_counter ? ColumnKind::counter : ColumnKind::numbers;
}

bool Profile::settled() const {
  // A rising column may be a counter, a clock or a sensor that warms up, so it gets more cells.
  constexpr std::size_t enough = 50;
  return numbers_ + words_ >=
         (surely_numbers_ && !rises() && !is_clock() ? enough : max_preview_rows);
}

}  // namespace pairstream::cli
