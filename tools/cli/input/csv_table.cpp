#include "input/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "errors.hpp"
#include "input/csv_rows.hpp"
#include "input/json_table.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

std::vector<std::string> distinct_names(const std::vector<std::string>& header) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (const std::string& cell : header) {
    const std::string base =
        cell.empty() ? fmt::format("column{}", names.size() + 1) : valid_utf8(cell);
    std::string name = base;
    while (uses[name]++ > 0)
      name = fmt::format("{}#{}", base, name == base ? uses[base] : ++uses[base]);
    names.push_back(std::move(name));
  }
  return names;
}

class CsvTable final : public Table {
 public:
  CsvTable(Lines lines, const CsvLayout& layout)
      : Table(std::move(lines)), rows_(lines_, layout.delimiter), layout_(layout) {
    names_ = distinct_names(layout.header);
    least_width_ = names_.size();
    while (layout.header_line > 0 && least_width_ > 0 && layout.header[least_width_ - 1].empty()) {
      --least_width_;
    }
  }

  bool next() override {
    fault_.clear();
    filled_ = SIZE_MAX;
    while (rows_.next()) {
      if (lines_.number() <= layout_.last_top_line || rows_.blank() || repeats_header()) continue;
      cells_ = rows_.cells();
      const bool fits = cells_.size() == names_.size() && !rows_.broken();
      if ((!fits || layout_.has_comments) && is_remark()) continue;
      refuse_json();
      if (fits) {
        ends_filled_ = cells_.back().empty() ? 0 : ends_filled_ + 1;
      } else {
        reshape();
      }
      return true;
    }
    return false;
  }

 private:
  /// As in files that were joined end to end.
  [[nodiscard]] bool repeats_header() const {
    return layout_.header_line > 0 && std::ranges::equal(rows_.cells(), layout_.header);
  }

  [[nodiscard]] bool is_remark() const {
    const std::string_view line = lines_.text();
    return (line.starts_with('#') && !line.starts_with("#N/A")) || line.starts_with("```");
  }

  /// A live JSON stream may have been taken for CSV by its first lines.
  void refuse_json() const {
    if (!lines_.text().starts_with('{') || !layout_.may_be_json) return;
    if (!is_json_object(lines_.text()) || !lines_.text().ends_with('}')) return;
    throw UnreadableInput(fmt::format(
        "line {} is JSON, but those before it were read as CSV; say which with --format", line()));
  }

  /// Delimiters at the end of a line mean nothing, whether the header or the row has more of them.
  void reshape() {
    const auto surplus = cells_.subspan(std::min(cells_.size(), names_.size()));
    // Cells may be absent from the end. After many whole lines, a short one was probably cut off.
    constexpr std::size_t lines_for_habit = 10;
    const bool is_short = cells_.size() < least_width_;
    const bool is_torn = is_short && ends_filled_ >= lines_for_habit;
    if (is_short) ends_filled_ = 0;
    if (rows_.broken()) {
      fault_ = "it opens a quote that is never closed";
    } else if (is_torn || !std::ranges::all_of(surplus, &std::string_view::empty)) {
      fault_ = wrong_width(cells_.size(), names_.size());
    } else if (is_short) {
      filled_ = cells_.size();
    }
    reshaped_.assign(cells_.begin(), fault_.empty() ? cells_.end() : cells_.begin());
    reshaped_.resize(names_.size(), "");
    cells_ = reshaped_;
  }

  CsvRows rows_;
  CsvLayout layout_;
  std::size_t least_width_ = 0;
  std::size_t ends_filled_ = 0;  // Lines in a row that have had their last cell.
  std::vector<std::string_view> reshaped_;
};

}  // namespace

std::unique_ptr<Table> csv_table(Lines lines, const CsvLayout& layout) {
  return std::make_unique<CsvTable>(std::move(lines), layout);
}

}  // namespace pairstream::cli
