#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/cells.hpp"
#include "input/name_index.hpp"
#include "input/profile.hpp"
#include "input/table.hpp"
#include "pairstream/rows.hpp"

namespace pairstream::cli {

/// A position among the input's columns.
using Column = std::size_t;

/// The input, row by row: columns found by name, and cells read as text or as numbers.
class Reader {
 public:
  /// Waits for the first data row. Throws UnreadableInput or IoError.
  explicit Reader(const InputOptions& options, PauseHandler on_pause = {});
  Reader(std::unique_ptr<Source> source, const InputOptions& options);

  /// Gives a column a role, which keeps it from being a feature. A number stands for a position.
  /// Throws InvalidOptions, with `option` and the nearest name, if there is no such column.
  /// Gives nothing for an empty name, which is an option that was left out.
  std::optional<Column> claim(std::string_view option, std::string_view name);
  void claim(Column column) { columns_[column].claimed = true; }
  /// As `claim`, for a column that must hold numbers.
  std::optional<Column> claim_numbers(std::string_view option, std::string_view name);
  /// As `claim` but giving no role, for each name in `lists` of the form "a,b".
  [[nodiscard]] std::vector<Column> find_all(std::string_view option,
                                             std::span<const std::string> lists);
  /// By its exact name or one that folds alike, among the columns so far.
  [[nodiscard]] std::optional<Column> position_of(std::string_view name) const {
    return index_.find(name);
  }
  /// Nothing if the input lacks this column and never will have it.
  [[nodiscard]] std::optional<Column> find_or_expect(std::string_view name);
  /// Throws UnreadableInput if the column holds only text.
  void require_numbers(std::string_view option, Column column) const;

  /// Moves to the next data row. Returns false at the end.
  bool next();
  /// Throws InvalidInput if the row is malformed.
  void check_row() const;
  [[nodiscard]] std::string_view text(Column column) const { return table_->cells()[column]; }
  /// NaN if missing. Throws InvalidInput, naming the column, unless it is a finite number.
  [[nodiscard]] double number(Column column) {
    double value = 0;
    const bool plain = read_plain_number(text(column), columns_[column].mark, value);
    if (!plain || !columns_[column].sure_of_mark || !std::isfinite(value))
      return careful_number(column);
    return missing_values_.holds(value) ? missing : value;
  }
  [[nodiscard]] bool is_missing(Column column) const;
  /// Throws InvalidInput: "column 'x' holds '...', <complaint>".
  [[noreturn]] void reject(Column column, std::string_view complaint) const;

  /// Shows the row's cell to the column's profile, unless the preview already has.
  void study(Column column);
  [[nodiscard]] const Profile& profile(Column column) const { return columns_[column].profile; }
  [[nodiscard]] ColumnKind kind(Column column) const;
  [[nodiscard]] bool is_claimed(Column column) const { return columns_[column].claimed; }
  [[nodiscard]] bool is_unnamed(Column column) const { return columns_[column].unnamed; }

  [[nodiscard]] const std::vector<std::string>& names() const { return table_->names(); }
  [[nodiscard]] std::string_view raw() const { return table_->raw(); }
  [[nodiscard]] std::uint64_t line() const { return table_->line(); }
  [[nodiscard]] bool malformed() const { return !table_->fault().empty() || totals_; }
  [[nodiscard]] bool is_json() const { return !delimiter_; }
  /// Whether the profiles have seen every row that there is, and there is one.
  [[nodiscard]] bool saw_everything() const { return saw_everything_; }
  /// What the user should know of how the input is being read.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct ColumnState {
    Profile profile;
    char mark = '.';
    bool sure_of_mark = false;
    bool unnamed = false;
    bool claimed = false;
  };

  void preview(Table& rows, bool is_everything);
  void choose_marks();
  void admit_new_columns();
  Column find(std::string_view option, std::string_view name);
  double careful_number(Column column);
  double choose_reading(Column column, const Cell& cell);

  std::unique_ptr<Table> table_;
  std::vector<ColumnState> columns_;
  NameIndex index_;
  MissingValues missing_values_;
  std::optional<char> delimiter_;
  std::optional<char> decimal_;
  std::vector<std::string> notes_;
  std::uint64_t rows_ = 0;
  std::uint64_t previewed_ = 0;
  bool saw_everything_ = false;
  bool totals_ = false;
};

}  // namespace pairstream::cli
