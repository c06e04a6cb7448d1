#include "input/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "errors.hpp"
#include "input/csv_rows.hpp"
#include "input/limits.hpp"
#include "input/text.hpp"

namespace pairstream::cli {

Reader::Reader(const InputOptions& options, PauseHandler on_pause)
    : Reader(file_source(options.path, std::move(on_pause)), options) {}

Reader::Reader(std::unique_ptr<Source> source, const InputOptions& options)
    : missing_values_(options.missing), decimal_(options.decimal) {
  OpenedTable opened = open_table(std::move(source), options);
  table_ = std::move(opened.table);
  delimiter_ = opened.delimiter;
  notes_ = std::move(opened.notes);
  preview(*opened.preview, opened.previews_all);
  for (Column column = 0; column < opened.unnamed.size(); ++column) {
    columns_[column].unnamed = opened.unnamed[column];
  }
  choose_marks();
  index_.extend(names());
}

void Reader::preview(Table& rows, bool is_everything) {
  columns_.resize(rows.names().size());
  try {
    while (previewed_ < max_preview_rows && rows.next()) {
      ++previewed_;
      columns_.resize(rows.names().size());
      for (Column column = 0; column < columns_.size(); ++column) {
        columns_[column].profile.observe(rows.cells()[column], missing_values_);
      }
    }
    saw_everything_ = is_everything && previewed_ > 0 && previewed_ < max_preview_rows;
  } catch (const UnreadableInput&) {
    if (columns_.empty()) throw;  // Otherwise the rows before the fault come first.
  }
  for (Column column = names().size(); column < columns_.size(); ++column) {
    table_->expect(rows.names()[column]);
  }
}

/// A column's own cells decide its mark, and failing those the other columns' do.
void Reader::choose_marks() {
  if (is_json() && !decimal_) {
    for (ColumnState& column : columns_) column.sure_of_mark = true;
    return;
  }
  std::ptrdiff_t lead_in_file = 0;
  for (Column column = 0; column < columns_.size(); ++column) {
    if (kind(column) == ColumnKind::numbers) lead_in_file += profile(column).lead_of_points();
  }
  for (ColumnState& column : columns_) {
    const std::ptrdiff_t own = column.profile.lead_of_points();
    const std::ptrdiff_t lead = own != 0 ? own : lead_in_file;
    column.mark = decimal_.value_or(lead < 0 ? ',' : '.');
    column.sure_of_mark = decimal_ || lead != 0;
  }
}

void Reader::admit_new_columns() {
  columns_.resize(names().size(), {{}, decimal_.value_or('.'), true});
  index_.extend(names());
}

std::optional<Column> Reader::find_or_expect(std::string_view name) {
  std::optional<Column> column = position_of(name);
  if (!column) column = table_->expect(name);
  admit_new_columns();
  return column;
}

Column Reader::find(std::string_view option, std::string_view name) {
  if (const auto column = position_of(name)) {
    if (!index_.contains(names()[*column] + "#2")) return *column;
    throw InvalidOptions(fmt::format("{}: two columns are named {}; give its position, such as {}",
                                     option, quote(name), *column + 1));
  }
  const std::int64_t position = read_integer(name).value_or(0);
  if (position > 0 && std::cmp_less_equal(position, names().size())) return position - 1;
  if (is_json() && !saw_everything_) {
    notes_.push_back(fmt::format(
        "{}: no row has had a field {} yet{}", option, quote(name),
        names().empty() ? "" : "; the nearest is " + quote(nearest_name(names(), name))));
    if (const auto column = find_or_expect(name)) return *column;
  }
  if (names().empty()) throw UnreadableInput("the input has no row with a field in it");
  throw InvalidOptions(fmt::format("{}: there is no column {}; did you mean {}? The columns are {}",
                                   option, quote(name), quote(nearest_name(names(), name)),
                                   quote_all(names())));
}

std::optional<Column> Reader::claim(std::string_view option, std::string_view name) {
  if (name.empty()) return std::nullopt;
  const Column column = find(option, name);
  claim(column);
  return column;
}

std::optional<Column> Reader::claim_numbers(std::string_view option, std::string_view name) {
  const std::optional<Column> column = claim(option, name);
  if (column) require_numbers(option, *column);
  return column;
}

std::vector<Column> Reader::find_all(std::string_view option, std::span<const std::string> lists) {
  std::vector<Column> found;
  std::set<Column> seen;
  for (const std::string& list : lists) {
    // A name may itself hold commas.
    for (const std::string& name : position_of(list) ? std::vector{list} : split_list(list)) {
      const Column column = find(option, name);
      if (seen.insert(column).second) found.push_back(column);
    }
  }
  return found;
}

void Reader::require_numbers(std::string_view option, Column column) const {
  const Profile& seen = profile(column);
  if (seen.numbers() > 0 || seen.words() == 0 || !(saw_everything_ || seen.settled())) return;
  if (is_one_of(seen.examples()[0], "t y f n")) return;
  throw UnreadableInput(fmt::format(
      "{}: column {} holds text such as {}, where numbers, true/false or yes/no are needed", option,
      quote(names()[column]), quote(seen.examples()[0])));
}

bool Reader::next() {
  if (!table_->next()) return false;
  ++rows_;
  if (columns_.size() < names().size()) admit_new_columns();
  totals_ = !is_json() && !text(0).empty() && !is_digit(text(0).back()) && !is_claimed(0) &&
            is_one_of(text(0), "total totals total: sum");
  return true;
}

void Reader::check_row() const {
  if (malformed()) throw InvalidInput(totals_ ? "it is a row of totals" : table_->fault());
}

bool Reader::is_missing(Column column) const {
  return text(column).empty() || missing_values_.holds(trim(text(column)));
}

void Reader::reject(Column column, std::string_view complaint) const {
  throw InvalidInput(fmt::format("column {} holds {}, {}", quote(names()[column]),
                                 quote(text(column)), complaint));
}

void Reader::study(Column column) {
  if (rows_ <= previewed_ || text(column).empty()) return;
  columns_[column].profile.observe(text(column), missing_values_);
}

ColumnKind Reader::kind(Column column) const {
  return profile(column).kind(is_unnamed(column) ? "index" : names()[column]);
}

double Reader::careful_number(Column column) {
  if (text(column).empty()) return missing;
  const Cell cell = read_cell(profile(column).without_unit(text(column)), missing_values_);
  if (cell.kind == Cell::Kind::missing) return missing;
  if (cell.kind != Cell::Kind::number) {
    // Single letters are too common as text to count unless the column is known to be of numbers.
    if (profile(column).numbers() == 0 && is_one_of(text(column), "t y f n")) {
      return is_one_of(text(column), "t y") ? 1 : 0;
    }
    reject(column, "which is not a number; if it means that there is none, add it to --missing");
  }
  const double value = choose_reading(column, cell);
  if (std::isinf(value)) reject(column, "which is infinite");
  return missing_values_.holds(value) ? missing : value;
}

double Reader::choose_reading(Column column, const Cell& cell) {
  ColumnState& state = columns_[column];
  if (!state.sure_of_mark && cell.with_point != cell.with_comma) {
    const bool has_comma = text(column).find(',') != std::string_view::npos;
    state.sure_of_mark = !cell.with_point || !cell.with_comma;
    // Semicolons are how spreadsheets make room for decimal commas.
    if (!state.sure_of_mark && has_comma && delimiter_ != ';') {
      throw UnreadableInput(fmt::format(
          "line {}: {} in column {} could be {} or {}; say which with --decimal point or --decimal "
          "comma",
          line(), quote(text(column)), quote(names()[column]), cell.with_point.value_or(0),
          cell.with_comma.value_or(0)));
    }
    state.mark = !cell.with_point || (cell.with_comma && has_comma) ? ',' : '.';
  }
  const auto& usual = state.mark == '.' ? cell.with_point : cell.with_comma;
  const auto& other = state.mark == '.' ? cell.with_comma : cell.with_point;
  if (!usual && decimal_) reject(column, "which does not fit --decimal");
  return usual.value_or(other.value_or(missing));
}

}  // namespace pairstream::cli
