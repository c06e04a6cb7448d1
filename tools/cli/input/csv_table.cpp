#include "input/csv_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "input/csv_rows.hpp"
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
    while (rows_.next()) {
      if (lines_.number() <= layout_.last_top_line || rows_.blank() || repeats_header()) continue;
      cells_ = rows_.cells();
      if (cells_.size() == names_.size() && !rows_.broken()) return true;
      if (is_remark()) continue;
      reshape();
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
    return lines_.text().starts_with('#') || lines_.text().starts_with("```");
  }

  /// Delimiters at the end of a line mean nothing, whether the header or the row has more of them.
  void reshape() {
    const auto surplus = cells_.subspan(std::min(cells_.size(), names_.size()));
    if (rows_.broken()) {
      fault_ = "it opens a quote that is never closed";
    } else if (cells_.size() < least_width_ ||
               !std::ranges::all_of(surplus, &std::string_view::empty)) {
      fault_ = fmt::format("it has {} cells where {} are expected", cells_.size(), names_.size());
    }
    reshaped_.assign(cells_.begin(), fault_.empty() ? cells_.end() : cells_.begin());
    reshaped_.resize(names_.size(), "");
    cells_ = reshaped_;
  }

  CsvRows rows_;
  CsvLayout layout_;
  std::size_t least_width_ = 0;
  std::vector<std::string_view> reshaped_;
};

}  // namespace

std::unique_ptr<Table> csv_table(Lines lines, const CsvLayout& layout) {
  return std::make_unique<CsvTable>(std::move(lines), layout);
}

}  // namespace pairstream::cli
