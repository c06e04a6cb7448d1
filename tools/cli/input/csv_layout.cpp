#include "input/csv_layout.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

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

  [[nodiscard]] std::size_t count(Kind kind) const { return std::ranges::count(kinds, kind); }
  [[nodiscard]] std::size_t values() const { return count(Kind::number) + count(Kind::time); }
  [[nodiscard]] std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
  [[nodiscard]] bool is_comment() const { return cells[0].starts_with("# "); }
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
  return found;
}

/// How much sense a delimiter makes: the bytes that it turns into values, then the cuts it makes.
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
  return best;
}

/// What the rows with values in them have in common.
class Body {
 public:
  explicit Body(const TopRows& rows) {
    std::map<std::size_t, std::size_t> votes;
    for (const TopRow& row : rows) {
      // Details of the logger come first and hold a value each, so each value has a vote, and a tie
      // goes to the later rows.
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

  /// Whether a row is data beyond doubt: no text where values belong, and most of them there.
  [[nodiscard]] bool is_typical(const TopRow& row) const {
    if (row.cells.size() != width_ || row.values() == 0) return false;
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
    return std::tuple(body.fits(row), !row.is_comment(), row.filled());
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
  layout.settled = data != end;
  if (data == end) data = &header + 1;  // A file of words alone has no units.
  layout.header = header.cells;
  if (header.is_comment()) layout.header[0].erase(0, 2);  // As NumPy writes a header.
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
  if (!options.header) header = find_header({rows.begin(), typical}, body);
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
    if (row.line <= layout.last_top_line && &row != header)
      layout.skipped_lines.push_back(row.line);
  }
  return layout;
}

}  // namespace pairstream::cli
