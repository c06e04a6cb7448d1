#include "input/csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "errors.hpp"
#include "input/cells.hpp"
#include "input/csv_rows.hpp"
#include "input/limits.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

using Kind = Cell::Kind;

struct TopRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;
  std::vector<Kind> kinds;
  bool is_comment = false;

  [[nodiscard]] std::size_t count(Kind kind) const { return std::ranges::count(kinds, kind); }
  [[nodiscard]] std::size_t values() const { return count(Kind::number) + count(Kind::time); }
  [[nodiscard]] std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
  [[nodiscard]] bool has_hash() const { return kinds[0] == Kind::text && cells[0][0] == '#'; }
  /// Without the empty cells at its end.
  [[nodiscard]] std::size_t used_width() const {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
  }
};
using TopRows = std::vector<TopRow>;

/// The rows at the top that are not blank, from the line that the user calls the header on.
TopRows read_top(std::string_view top, char delimiter, const InputOptions& options) {
  const MissingValues missing_values(options.missing);
  Lines lines(memory_source(top));
  CsvRows rows(lines, delimiter);
  TopRows found;
  while (found.size() < max_top_rows && rows.next()) {
    if (rows.blank() || rows.broken() || lines.number() < options.header.value_or(0)) continue;
    TopRow& row = found.emplace_back();
    row.line = lines.number();
    for (const std::string_view cell : rows.cells()) {
      row.cells.emplace_back(trim(cell));
      row.kinds.push_back(read_cell(cell, missing_values).kind);
    }
  }
  // One line that begins with # and a name may be the header, as "#,time" is.
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool in_block = (i > 0 && found[i - 1].has_hash() && found[i].cells[0] != "#") ||
                          (i + 1 < found.size() && found[i + 1].has_hash());
    found[i].is_comment = found[i].cells[0].starts_with("# ") || (found[i].has_hash() && in_block);
  }
  return found;
}

/// Rates a delimiter by the bytes that it turns into values, and then by the cuts that it makes.
std::pair<std::size_t, std::size_t> sense_of(const TopRows& rows) {
  std::size_t bytes = 0;
  std::size_t cuts = 0;
  for (const TopRow& row : rows) {
    cuts += row.cells.size() - 1;
    for (std::size_t j = 0; j < row.cells.size() && row.cells.size() > 1; ++j) {
      if (row.kinds[j] != Kind::text) bytes += row.cells[j].size();
    }
  }
  return {bytes, cuts};
}

/// One name above numbers such as "21,5": a single column with decimal commas.
bool is_one_column(const TopRows& uncut) {
  return uncut.size() > 1 && uncut[0].cells[0].find(',') == std::string::npos &&
         uncut[0].kinds == std::vector{Kind::text} &&
         std::all_of(uncut.begin() + 1, uncut.end(), [](const TopRow& row) {
           return row.cells.size() == 1 && row.count(Kind::text) + row.count(Kind::time) == 0;
         });
}

/// Spaces are also found inside cells, so they must rate far higher than the other delimiter,
/// or somewhat higher where they alone cut the first line.
bool prefers_spaces(const TopRows& spaced, const TopRows& other) {
  const auto has_values = [](const TopRow& row) {
    return row.count(Kind::number) > 0 && row.values() > 1;
  };
  const std::size_t with_values = std::ranges::count_if(spaced, has_values);
  if (with_values == 0 || 3 * with_values < spaced.size()) return false;
  const double margin = !other.empty() && other[0].cells.size() > 1 ? 1.5 : 1;
  return sense_of(spaced).first > margin * sense_of(other).first;
}

std::pair<char, TopRows> find_delimiter(std::string_view top, const InputOptions& options) {
  if (options.delimiter) return {*options.delimiter, read_top(top, *options.delimiter, options)};
  std::pair<char, TopRows> best{',', read_top(top, ',', options)};
  for (const char delimiter : {';', '\t', '|'}) {
    if (top.find(delimiter) == std::string_view::npos) continue;
    TopRows rows = read_top(top, delimiter, options);
    if (sense_of(rows) > sense_of(best.second)) best = {delimiter, std::move(rows)};
  }
  if (best.first == ',' && !best.second.empty() && best.second[0].cells.size() == 1) {
    if (TopRows uncut = read_top(top, '\t', options); is_one_column(uncut)) {
      return {'\t', std::move(uncut)};
    }
  }
  TopRows spaced = read_top(top, ' ', options);
  if (prefers_spaces(spaced, best.second)) return {' ', std::move(spaced)};
  return best;
}

/// What the rows with values in them have in common.
class Body {
 public:
  explicit Body(const TopRows& rows) {
    std::map<std::size_t, std::size_t> votes;
    for (const TopRow& row : rows) {
      // The data's width is that of the rows with the most values in all, since a logger's details
      // hold only one each. They come first, so a tie goes to the later rows.
      votes[row.cells.size()] += row.values();
      if (row.values() > 0 && votes[row.cells.size()] >= votes[width_]) width_ = row.cells.size();
    }
    std::vector<int> lead(width_);
    for (const TopRow& row : rows) {
      if (row.values() == 0 || row.cells.size() != width_) continue;
      for (std::size_t j = 0; j < width_; ++j) {
        if (row.kinds[j] != Kind::missing) lead[j] += row.kinds[j] == Kind::text ? -2 : 3;
      }
    }
    for (std::size_t j = 0; j < width_; ++j) {
      if (lead[j] > 0) value_columns_.push_back(j);
    }
  }

  /// Zero if no row has a value.
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Whether a row is certainly data: no text where values belong, and most of them there.
  [[nodiscard]] bool is_typical(const TopRow& row) const {
    if (row.cells.size() != width_ || row.values() == 0 || row.is_comment) return false;
    const auto count = [&](Kind kind) -> std::size_t {
      return std::ranges::count(value_columns_, kind, [&](std::size_t j) { return row.kinds[j]; });
    };
    return count(Kind::text) == 0 && 2 * count(Kind::missing) <= value_columns_.size();
  }

  /// Whether a row could name these columns, if need be without the first, as R writes them.
  [[nodiscard]] bool fits(const TopRow& row) const {
    return row.used_width() <= width_ && row.cells.size() + 1 >= width_ &&
           (width_ == 1 || row.cells.size() > 1);
  }

 private:
  std::size_t width_ = 0;
  std::vector<std::size_t> value_columns_;
};

/// Mostly words, or rising numbers and a word, as in "0,1,2,label" or a list of wavelengths.
bool could_be_header(const TopRow& row) {
  if (row.count(Kind::text) == 0 || row.count(Kind::time) > 0) return false;
  if (row.count(Kind::text) >= row.count(Kind::number)) return true;
  double last = -1;
  for (std::size_t j = 0; j < row.cells.size(); ++j) {
    if (row.kinds[j] != Kind::number || !is_digit(row.cells[j][0])) continue;
    double label = 0;
    if (!read_plain_number(row.cells[j], '.', label) || label <= last) return false;
    last = label;
  }
  return true;
}

/// Of the rows above the data, the first that names the most columns. Units come after names.
const TopRow* find_header(std::span<const TopRow> above, const Body& body) {
  const auto merit = [&](const TopRow& row) {
    return std::tuple(body.fits(row), !row.is_comment, row.filled());
  };
  const TopRow* best = nullptr;
  for (const TopRow& row : above) {
    const bool names_all_but_index = body.width() == 2 && row.used_width() == 2;
    const bool is_title = row.filled() == 1 && body.width() > 1 && !names_all_but_index;
    if (is_title || !could_be_header(row)) continue;
    if (best == nullptr || merit(row) > merit(*best)) best = &row;
  }
  return best;
}

/// A preamble may have tables of its own. The header is below the last of their rows, if any is.
const TopRow* find_header_below_preamble(std::span<const TopRow> above, const Body& body) {
  std::size_t first = above.size();
  for (; first > 0; --first) {
    const TopRow& row = above[first - 1];
    if (row.values() > 0 && row.cells.size() != body.width() && !could_be_header(row)) break;
  }
  const TopRow* header = find_header(above.subspan(first), body);
  return header != nullptr ? header : find_header(above, body);
}

/// Words or dashes, and no value.
bool could_be_units(const TopRow& row) {
  return row.values() == 0 && (row.count(Kind::text) > 0 || std::ranges::count(row.cells, "-") > 0);
}

/// Whether each data row begins with a label that the header has no name for.
bool has_row_names(const TopRow& header, std::span<const TopRow> data) {
  const auto labelled = [&](const TopRow& row) {
    return row.used_width() == header.cells.size() + 1 &&
           (row.kinds[0] != Kind::number || read_integer(row.cells[0]));
  };
  return 2 * static_cast<std::size_t>(std::ranges::count_if(data, labelled)) > data.size();
}

void lay_out_below(const TopRow& header, const TopRows& rows, CsvLayout& layout) {
  const auto* end = rows.data() + rows.size();
  const TopRow* data = std::find_if_not(&header + 1, end, could_be_units);
  // More rows of words than this are data, such as the status of sensors that are starting.
  constexpr std::ptrdiff_t most_unit_rows = 4;
  const bool are_data = data - (&header + 1) > most_unit_rows;
  layout.settled = data != end || are_data;
  if (data == end || are_data) data = &header + 1;
  layout.header = header.cells;
  if (header.cells[0].starts_with("# ")) layout.header[0].erase(0, 2);  // As NumPy writes a header.
  if (layout.delimiter == ' ' && data != end && header.cells.size() > data->cells.size()) {
    throw UnreadableInput(
        fmt::format("line {} has {} names for {} columns that are separated by spaces; put names "
                    "with spaces in "
                    "quotes, or give --header",
                    header.line, header.cells.size(), data->cells.size()));
  }
  if (has_row_names(header, {data, end})) layout.header.emplace(layout.header.begin());
  layout.header_line = header.line;
  layout.last_top_line = data[-1].line;
}

void lay_out_without_header(const TopRows& rows, const Body& body, CsvLayout& layout) {
  const auto data = std::ranges::find_if(rows, [&](const TopRow& row) {
    return row.cells.size() == body.width() && !could_be_units(row);
  });
  layout.header.resize(body.width());
  layout.last_top_line = data == rows.begin() ? 0 : data[-1].line;
  layout.settled = data != rows.end();
}

}  // namespace

CsvLayout find_layout(std::string_view top, const InputOptions& options) {
  const auto [delimiter, rows] = find_delimiter(top, options);
  CsvLayout layout;
  layout.delimiter = delimiter;
  if (rows.empty()) return layout;

  const Body body(rows);
  const auto typical = std::ranges::find_if(rows, [&](auto& row) { return body.is_typical(row); });
  const TopRow* header = nullptr;
  if (!options.header) header = find_header_below_preamble({rows.begin(), typical}, body);
  if (options.header > 0U) header = rows.data();
  if (header != nullptr) {
    lay_out_below(*header, rows, layout);
  } else {
    lay_out_without_header(rows, body, layout);
    // A logger's first line has a number or two among its words.
    const bool mostly_words = rows.size() == 1 && rows[0].count(Kind::text) >= rows[0].values();
    layout.settled &= options.header || !mostly_words;
  }
  layout.settled |= rows.size() == max_top_rows;
  for (const TopRow& row : rows) {
    if (row.line > layout.last_top_line || &row == header) continue;
    layout.skipped_lines.push_back(row.line);
    layout.has_comments |= row.is_comment && row.cells.size() == layout.header.size();
  }
  return layout;
}

}  // namespace pairstream::cli
