#include "input/profile.hpp"

#include <cmath>

#include "input/text.hpp"

namespace pairstream::cli {

void Profile::observe(std::string_view text, const MissingValues& missing_values) {
  if (numbers_ + words_ == 0) unit_ = unit_in(text);
  const Cell cell = read_cell(without_unit(text), missing_values);
  if (cell.kind == Cell::Kind::missing) return;
  if (cell.kind != Cell::Kind::number) {
    if (words_++ == 0 || cell.kind == Cell::Kind::time) examples_.emplace_back(text);
    return;
  }
  ++numbers_;
  lead_of_points_ += (cell.with_point ? 1 : 0) - (cell.with_comma ? 1 : 0);
  const double value = cell.with_point.value_or(cell.with_comma.value_or(0));
  if (last_) {
    steps_of_one_ += value == *last_ + 1 && value == std::floor(value) ? 1 : 0;
    steps_up_ += value > *last_ ? 1 : 0;
    steps_down_ += value < *last_ ? 1 : 0;
  }
  last_ = value;
}

ColumnKind Profile::kind(std::string_view name) const {
  if (numbers_ + words_ == 0) return ColumnKind::empty;
  if (words_ > numbers_) return ColumnKind::text;

  // Fewer than this could be readings by chance. A logger may lose or repeat a row in ten; a count
  // that starts again, such as the age of each machine in turn, tells the model something.
  constexpr std::size_t least_steps = 8;
  const std::size_t steps = numbers_ - 1;
  const bool counts = steps >= least_steps && steps_down_ == 0 && 10 * steps_of_one_ >= 9 * steps;
  constexpr std::string_view counter_names =
      "# row rowid rownumber index idx id record recordnumber seq sequence counter unnamed:0 "
      "timestamp ts epoch date datetime";
  const bool rises = 4 * steps_down_ <= steps_up_;
  const bool is_counter = counts || (rises && is_one_of(fold(name), counter_names));
  return is_counter ? ColumnKind::counter : ColumnKind::numbers;
}

bool Profile::settled() const {
  constexpr std::size_t enough = 50;
  return numbers_ + words_ >= enough;
}

}  // namespace pairstream::cli
