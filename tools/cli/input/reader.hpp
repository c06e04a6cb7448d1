#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/cells.hpp"
#include "input/decimal_marks.hpp"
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

  /// Another reader of the lines that were at hand at the start. This one must outlive it.
  [[nodiscard]] Reader sample() const;
  /// The same with the input's last line added, or nothing for a pipe that had not ended.
  [[nodiscard]] std::optional<Reader> sample_of_file() const;

  /// Gives a column a role, which keeps it from being a feature. A number stands for a position.
  /// Throws InvalidOptions, with `option` and the nearest name, if there is no such column.
  /// Gives nothing for an empty name, which is an option that was left out.
  std::optional<Column> claim(std::string_view option, std::string_view name);
  void claim(Column column) { columns_[column].claimed = true; }
  /// Says that no row needs the column's cell.
  void ignore(Column column) { columns_[column].ignored = true; }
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

  /// Moves to the next data row. Returns false at the end. Throws UnreadableInput there if a number
  /// has stayed ambiguous.
  bool next();
  /// Throws InvalidInput if the row is malformed.
  void check_row() const;
  [[nodiscard]] std::string_view text(Column column) const { return table_->cells()[column]; }
  /// NaN if missing. Throws InvalidInput, naming the column, unless it is a finite number.
  [[nodiscard]] double number(Column column, bool takes_text = false) {
    double value = 0;
    if (!read_plain_number(text(column), marks_.of(column), value) || !std::isfinite(value))
      return careful_number(column, takes_text);
    return missing_values_.holds(value) ? missing : value;
  }
  /// As `number` for each column, valid until the next call. Text such as "Comm Fail" is a missing
  /// reading, which is counted and named.
  [[nodiscard]] Row readings(std::span<const Column> columns);
  /// As `number`, but gives nothing for text.
  [[nodiscard]] std::optional<double> number_unless_text(Column column);
  /// As a category: without blanks around it, and empty if --missing names it.
  [[nodiscard]] std::string_view word(Column column) const;
  /// Whether the cell is a number, with either decimal mark.
  [[nodiscard]] bool is_number(Column column) const;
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
  [[nodiscard]] bool malformed() const { return !fault_.empty(); }
  [[nodiscard]] bool is_json() const { return !delimiter_; }
  /// The rows that were at hand at the start, and those read since if they are more.
  [[nodiscard]] std::uint64_t rows_seen() const { return std::max(rows_, previewed_); }
  /// Whether the profiles have seen every row that there is, and there is one.
  [[nodiscard]] bool saw_everything() const { return saw_everything_; }
  /// What the user should know of how the input is being read.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// Adds to the notes, or once there is a listener, tells that.
  void note(std::string text);
  void send_notes_to(std::function<void(std::string_view)> listener) {
    listener_ = std::move(listener);
  }
  /// How many cells of text were taken as missing readings, and where. Empty if none was.
  [[nodiscard]] std::string text_summary() const;

 private:
  struct ColumnState {
    Profile profile;
    std::uint64_t texts = 0;  ///< Cells of text that were taken as missing readings.
    std::string first_text;
    bool unnamed = false;
    bool claimed = false;
    bool ignored = false;
  };

  [[nodiscard]] static Reader of_lines(std::string_view text, InputOptions options,
                                       bool is_everything);
  void preview(Table& rows, bool is_everything);
  void admit_new_columns();
  Column find(std::string_view option, std::string_view name);
  void judge_row();
  [[nodiscard]] bool is_needed(Column column) const;
  double careful_number(Column column, bool takes_text);
  double take_text(Column column, bool takes_text);
  double checked_reading(Column column, const Cell& cell);
  double choose_reading(Column column, const Cell& cell);

  /// A number that reads two ways, while nothing has shown which.
  struct Doubt {
    Column column;
    std::uint64_t row;
    std::string complaint;
  };

  InputOptions options_;
  std::string top_;  // The lines that were at hand at the start, and then a file's last line.
  std::size_t top_size_ = 0;
  bool is_file_ = false;
  bool is_sample_ = false;
  std::unique_ptr<Table> table_;
  std::vector<ColumnState> columns_;
  NameIndex index_;
  MissingValues missing_values_;
  std::optional<char> delimiter_;
  DecimalMarks marks_;
  std::optional<Doubt> doubt_;
  std::string fault_;
  std::vector<double> readings_;
  std::function<void(std::string_view)> listener_;
  std::vector<std::string> notes_;
  std::uint64_t rows_ = 0;
  std::uint64_t previewed_ = 0;
  bool saw_everything_ = false;
};

}  // namespace pairstream::cli
