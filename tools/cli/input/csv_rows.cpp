#include "input/csv_rows.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "errors.hpp"
#include "input/limits.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

/// The positions of the bits that are set in a byte.
struct Places {
  std::array<std::uint32_t, 8> bits{};
  std::uint32_t count = 0;
};

constexpr auto places_of_bits = [] {
  std::array<Places, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1U) != 0) table[byte].bits[table[byte].count++] = bit;
    }
  }
  return table;
}();

/// A bit for each of eight bytes, set where it is `wanted`. It may read into a line's padding.
unsigned equal_bytes(const char* bytes, char wanted) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  constexpr std::uint64_t low_bits = 0x7F * ones;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  word ^= ones * static_cast<unsigned char>(wanted);
  const std::uint64_t top_bit_if_zero = ~(((word & low_bits) + low_bits) | word | low_bits);
  return ((top_bit_if_zero >> 7U) * 0x0102'0408'1020'4080) >> 56U;
}

}  // namespace

CsvRows::CsvRows(Lines& lines, char delimiter)
    : lines_(&lines), delimiter_(delimiter), parser_(new csv_parser, [](csv_parser* parser) {
        csv_free(parser);
        delete parser;
      }) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), 4096);
}

bool CsvRows::next() {
  if (!lines_->next()) return false;
  broken_ = false;
  // libcsv looks at one byte at a time, which only a delimiter, quote or line end in a cell needs.
  split_plain(lines_->text());
  if (!strip_quotes(lines_->text())) split_quoted();
  if (delimiter_ == ' ' && cells_.size() > 1) drop_gaps();
  if (cells_.size() > max_columns) {
    throw UnreadableInput(fmt::format("line {} has more than the limit of {} columns",
                                      lines_->number(), max_columns));
  }
  return true;
}

void CsvRows::drop_gaps() {
  // A line that was cut short at the limit must stay too long.
  if (cells_.size() <= max_columns) std::erase_if(cells_, [](auto cell) { return cell.empty(); });
  if (cells_.empty()) cells_.emplace_back();
}

bool CsvRows::blank() const {
  return !broken_ && std::ranges::all_of(cells_, [](std::string_view cell) {
    return cell.empty() || (!is_digit(cell.back()) && trim(cell).empty());
  });
}

void CsvRows::split_plain(std::string_view line) {
  // Eight bytes at a time and with no branch on them, since uneven cells would mispredict each one.
  if (ends_.size() < line.size() + 9) ends_.resize(line.size() + 9);
  std::uint32_t* end = ends_.data();
  for (std::uint32_t at = 0; at < line.size(); at += 8) {
    const unsigned in_line = line.size() - at >= 8 ? 0xFFU : (1U << (line.size() - at)) - 1;
    const Places places = places_of_bits[equal_bytes(&line[at], delimiter_) & in_line];
    for (std::size_t k = 0; k < 8; ++k) end[k] = at + places.bits[k];
    end += places.count;
  }
  *end = line.size();
  cut(line, {ends_.data(), end + 1}, 1);
  if (line.find(' ') == std::string_view::npos) return;
  for (std::string_view& cell : cells_) {
    while (cell.starts_with(' ')) cell.remove_prefix(1);
    while (cell.ends_with(' ')) cell.remove_suffix(1);
  }
}

bool CsvRows::strip_quotes(std::string_view line) {
  // Pair by pair, so that a line without quotes costs one search.
  auto cell = cells_.begin();
  for (auto open = line.find('"'); open != std::string_view::npos;) {
    const std::size_t close = line.find('"', open + 1);
    cell = std::find_if(cell, cells_.end(), [&](auto each) { return each.data() >= &line[open]; });
    if (close == std::string_view::npos || cell == cells_.end() || cell->data() != &line[open] ||
        cell->size() != close + 1 - open) {
      return false;
    }
    *cell = cell->substr(1, cell->size() - 2);
    open = line.find('"', close + 1);
  }
  return true;
}

void CsvRows::split_quoted() {
  unquoted_.clear();
  ends_.clear();
  row_ended_ = false;
  csv_set_opts(parser_.get(), 0);
  feed(lines_->text());
  // Line by line, so that no row waits for the next. A cell may only go on if it closes properly.
  csv_set_opts(parser_.get(), CSV_STRICT);
  feed("\n");
  for (std::size_t count = 1; !row_ended_ && !broken_; ++count) {
    const std::size_t fed = lines_->text().size();
    // A line of JSON seems to leave a quote open, and must not wait for it to close.
    broken_ = count == max_lines_in_row || lines_->text().starts_with("{\"") || !lines_->extend();
    if (broken_) break;
    std::string_view added = lines_->text().substr(fed);
    added.remove_prefix(added.starts_with("\r\n") ? 2 : 1);
    broken_ = !feed(added) || !feed("\n");
  }
  if (broken_) {
    lines_->retract();
    csv_set_opts(parser_.get(), 0);
    csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  }
  cut(unquoted_, ends_, 0);
}

bool CsvRows::feed(std::string_view text) {
  const auto on_cell = [](void* bytes, std::size_t size, void* self) {
    auto& rows = *static_cast<CsvRows*>(self);
    if (size > 0) rows.unquoted_.append(static_cast<const char*>(bytes), size);
    rows.ends_.push_back(rows.unquoted_.size());
  };
  const auto on_row = [](int /*terminator*/, void* self) {
    static_cast<CsvRows*>(self)->row_ended_ = true;
  };
  return csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this) == text.size();
}

void CsvRows::cut(std::string_view text, std::span<const std::uint32_t> ends, std::size_t gap) {
  ends = ends.first(std::min(ends.size(), max_columns + 1));  // Enough to be refused.
  cells_.resize(ends.size());
  for (std::size_t j = 0, begin = 0; j < ends.size(); begin = ends[j++] + gap) {
    cells_[j] = {text.data() + begin, ends[j] - begin};
  }
}

std::vector<std::string> split_list(std::string_view list) {
  Lines lines(memory_source(list));
  CsvRows rows(lines, ',');
  if (!rows.next() || rows.broken()) return {std::string(list)};
  return {rows.cells().begin(), rows.cells().end()};
}

}  // namespace pairstream::cli
