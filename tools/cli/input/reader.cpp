#include "input/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "errors.hpp"
#include "input/csv_rows.hpp"
#include "input/limits.hpp"
#include "input/text.hpp"

namespace pairstream::cli {

Reader::Reader(const InputOptions& options, PauseHandler on_pause)
    : Reader(options.open ? options.open(std::move(on_pause))
                          : file_source(options.path, std::move(on_pause)),
             options) {}

Reader::Reader(std::unique_ptr<Source> source, const InputOptions& options)
    : options_(options), missing_values_(options.missing) {
  OpenedTable opened = open_table(std::move(source), options, [&](std::string_view top) {
    if (!options.is_enough) return true;
    Reader lines = of_lines(top, options, /*is_everything=*/false);
    lines.is_file_ = false;
    return options.is_enough(lines);
  });
  top_ = std::move(opened.top);
  top_size_ = top_.size();
  is_file_ = opened.previews_all || opened.last_line;
  if (!opened.previews_all) top_ += opened.last_line.value_or("");
  table_ = std::move(opened.table);
  delimiter_ = opened.delimiter;
  notes_ = std::move(opened.notes);
  preview(*opened.preview, opened.previews_all);
  for (Column column = 0; column < opened.unnamed.size(); ++column) {
    columns_[column].unnamed = opened.unnamed[column];
  }
  marks_ = DecimalMarks(options.decimal, delimiter_);
  marks_.resize(columns_.size());
  for (Column column = 0; column < columns_.size(); ++column) {
    marks_.add_evidence(column, profile(column).lead_of_points(),
                        kind(column) == ColumnKind::numbers);
  }
  index_.extend(names());
}

Reader Reader::of_lines(std::string_view text, InputOptions options, bool is_everything) {
  options.encoding.clear();
  options.is_enough = nullptr;
  Reader reader(memory_source(text), options);
  reader.saw_everything_ &= is_everything;
  reader.is_sample_ = true;
  return reader;
}

Reader Reader::sample() const {
  Reader lines = of_lines(std::string_view(top_).substr(0, top_size_), options_, saw_everything_);
  lines.is_file_ = is_file_;
  return lines;
}

std::optional<Reader> Reader::sample_of_file() const {
  if (!is_file_) return std::nullopt;
  return of_lines(top_, options_, saw_everything_);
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

void Reader::admit_new_columns() {
  columns_.resize(names().size());
  marks_.resize(names().size());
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
    note(fmt::format(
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
  constexpr std::size_t enough = 50;
  if (seen.numbers() > 0 || seen.words() < (saw_everything_ ? 1 : enough)) return;
  if (is_one_of(seen.examples()[0], "t y f n")) return;
  throw UnreadableInput(fmt::format(
      "{}: column {} holds text such as {}, where numbers, true/false or yes/no are needed{}",
      option, quote(names()[column]), quote(seen.examples()[0]),
      option == "--target" ? "; or list its words with --levels" : ""));
}

bool Reader::next() {
  const bool more = table_->next();
  if (doubt_) {
    constexpr std::uint64_t patience = 50;
    if (marks_.is_known(doubt_->column)) {
      doubt_.reset();
    } else if ((!more && !is_sample_) || rows_ >= doubt_->row + patience) {
      throw UnreadableInput(doubt_->complaint);
    }
  }
  if (!more) return false;
  ++rows_;
  if (columns_.size() < names().size()) admit_new_columns();
  judge_row();
  return true;
}

bool Reader::is_needed(Column column) const {
  return is_claimed(column) || (profile(column).numbers() > 0 && !columns_[column].ignored);
}

void Reader::judge_row() {
  fault_.clear();
  if (!table_->fault().empty()) fault_ = table_->fault();
  if (is_json() || malformed()) return;
  for (Column column = table_->filled(); column < columns_.size() && !malformed(); ++column) {
    if (is_needed(column)) fault_ = wrong_width(table_->filled(), columns_.size());
  }
  if (!text(0).empty() && !is_digit(text(0).back()) && !is_claimed(0) &&
      is_one_of(text(0), "total totals total: sum")) {
    fault_ = "it is a row of totals";
  }
}

void Reader::check_row() const {
  if (malformed()) throw InvalidInput(fault_);
}

void Reader::note(std::string text) {
  if (listener_) {
    listener_(text);
  } else {
    notes_.push_back(std::move(text));
  }
}

std::string Reader::text_summary() const {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> parts;
  for (Column column = 0; column < columns_.size(); ++column) {
    const ColumnState& state = columns_[column];
    if (state.texts == 0) continue;
    parts.push_back(
        fmt::format("{} in {}, such as {}", state.texts, quote(names()[column]), state.first_text));
  }
  if (parts.size() > most_named) {
    parts[most_named] = fmt::format("and some in {} more columns", parts.size() - most_named);
    parts.resize(most_named + 1);
  }
  if (parts.empty()) return {};
  return fmt::format("cells of text taken as missing readings: {}", fmt::join(parts, "; "));
}

bool Reader::is_number(Column column) const {
  // Most text fails at its first letter, and need not be looked at any further.
  const std::string_view cell = text(column);
  if (cell.empty() || (!is_digit(cell[0]) && cell[0] != '-')) return false;
  const std::string_view bare = cell.substr(0, cell.size() - unit_in(cell).size());
  double value = 0;
  return read_plain_number(bare, '.', value) || read_plain_number(bare, ',', value);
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

std::optional<double> Reader::number_unless_text(Column column) {
  if (double value = 0; read_plain_number(text(column), marks_.of(column), value)) {
    return std::isfinite(value) && !missing_values_.holds(value) ? value : number(column);
  }
  // Tags have units of their own, so a cell's unit need not be the column's.
  const std::string_view bare =
      text(column).substr(0, text(column).size() - unit_in(text(column)).size());
  const Cell cell = read_cell(bare, missing_values_);
  if (cell.kind == Cell::Kind::missing) return missing;
  return cell.kind == Cell::Kind::number ? std::optional(checked_reading(column, cell))
                                         : std::nullopt;
}

std::string_view Reader::word(Column column) const {
  const std::string_view trimmed = trim(text(column));
  return missing_values_.is_named(trimmed) ? "" : trimmed;
}

// Flattened, because the number parser is only quick where it is inlined.
[[gnu::flatten]] Row Reader::readings(std::span<const Column> columns) {
  readings_.resize(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j)
    readings_[j] = number(columns[j], /*takes_text=*/true);
  return readings_;
}

[[gnu::noinline]] double Reader::careful_number(Column column, bool takes_text) {
  if (text(column).empty()) return missing;
  const Cell cell = read_cell(profile(column).without_unit(text(column)), missing_values_);
  if (cell.kind == Cell::Kind::missing) return missing;
  if (cell.kind != Cell::Kind::number) return take_text(column, takes_text);
  return checked_reading(column, cell);
}

double Reader::checked_reading(Column column, const Cell& cell) {
  const double value = choose_reading(column, cell);
  if (std::isinf(value)) reject(column, "which is infinite");
  return missing_values_.holds(value) ? missing : value;
}

double Reader::take_text(Column column, bool takes_text) {
  // Single letters are too common as text to count unless the column is known to be of numbers.
  if (profile(column).numbers() == 0 && is_one_of(text(column), "t y f n")) {
    return is_one_of(text(column), "t y") ? 1 : 0;
  }
  if (!takes_text) {
    reject(column, "which is not a number; if it means that there is none, add it to --missing");
  }
  if (ColumnState& state = columns_[column]; state.texts++ == 0) {
    state.first_text = quote(text(column));
    note(fmt::format("line {}: column {} holds {}; text is taken as a missing reading", line(),
                     quote(names()[column]), state.first_text));
  }
  return missing;
}

double Reader::choose_reading(Column column, const Cell& cell) {
  const bool has_comma = text(column).find(',') != std::string_view::npos;
  if (const auto value = marks_.read(column, cell, has_comma)) return *value;
  if (options_.decimal) reject(column, "which does not fit --decimal");
  // Another cell of this row may show which decimal mark is in use.
  for (Column other = 0; other < columns_.size(); ++other) {
    if (is_number(other))
      std::ignore = marks_.read(other, read_cell(text(other), missing_values_), false);
  }
  if (const auto value = marks_.read(column, cell, has_comma)) return *value;
  if (doubt_) return missing;

  const std::string doubt =
      fmt::format("line {}: {} in column {} could be {} or {}", line(), quote(text(column)),
                  quote(names()[column]), cell.with_point.value_or(0), cell.with_comma.value_or(0));
  doubt_ = {column, rows_, doubt + "; say which with --decimal point or --decimal comma"};
  if (saw_everything_ || previewed_ == max_preview_rows) throw UnreadableInput(doubt_->complaint);
  note(doubt + "; such cells are missing until another shows which, or --decimal does");
  return missing;
}

}  // namespace pairstream::cli
