#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/lines.hpp"

namespace pairstream::cli {

class Reader;

enum class Format { csv, jsonl };

/// What is left empty is worked out from the top of the input, except for the encoding.
struct InputOptions {
  using Open = std::function<std::unique_ptr<Source>(PauseHandler)>;

  std::string path = "-";
  Open open{};  ///< If given, it opens the input in place of `path`.
  /// Each line is a message that anyone may have sent, so one past a limit is only a bad row.
  bool messages = false;
  std::string encoding;
  std::optional<Format> format;
  std::optional<char> delimiter;  ///< A space stands for any run of them.
  std::optional<char> decimal;
  std::optional<std::uint64_t> header;  ///< The line with the names; zero if there is none.
  std::vector<std::string> missing;     ///< Further spellings of a missing value.
  /// If given, a live pipe is waited on until this accepts a reader of the lines at hand.
  std::function<bool(Reader&)> is_enough{};
};

/// Named columns and rows of text cells, from CSV or from JSON Lines.
class Table {
 public:
  virtual ~Table() = default;

  /// Moves to the next data row. Returns false at the end. Throws UnreadableInput past a limit.
  virtual bool next() = 0;
  /// Adds a column that no row has had yet. Returns nothing where a header has fixed the columns.
  virtual std::optional<std::size_t> expect(std::string_view /*name*/) { return std::nullopt; }

  /// The row as it came, and the line on which it begins.
  [[nodiscard]] std::string_view raw() const { return lines_.text(); }
  [[nodiscard]] std::uint64_t line() const { return lines_.number(); }
  /// Distinct, and valid UTF-8. JSON adds to them as it goes.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// One for each name, valid until the next move. A field that a JSON row lacks has null data.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  /// Why the row is malformed, or nothing. The cells of such a row are all empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// How many cells a CSV line had, if that is fewer than the names. The others are empty.
  [[nodiscard]] std::size_t filled() const { return filled_; }

 protected:
  explicit Table(Lines lines) : lines_(std::move(lines)) {}

  Lines lines_;
  std::vector<std::string> names_;
  std::span<const std::string_view> cells_;
  std::string fault_;
  std::size_t filled_ = SIZE_MAX;
};

/// The fault of a line with the wrong number of cells.
[[nodiscard]] std::string wrong_width(std::size_t cells, std::size_t expected);

/// A table, and what was learned about it before its first row.
struct OpenedTable {
  std::unique_ptr<Table> table;
  /// The rows that had arrived, with the same columns. It must be read before `table` is.
  std::unique_ptr<Table> preview;
  bool previews_all = false;
  std::string top;                       ///< The text of the preview.
  std::optional<std::string> last_line;  ///< Of a file that goes on past that.
  std::optional<char> delimiter;         ///< Nothing for JSON Lines.
  std::vector<bool> unnamed;       ///< For each column of a header, whether its name was blank.
  std::vector<std::string> notes;  ///< What the user should know of how the top was read.
};

/// Waits for the first data row, and for no more than arrives with it.
[[nodiscard]] OpenedTable open_table(std::unique_ptr<Source> source, const InputOptions& options,
                                     const std::function<bool(std::string_view top)>& is_enough);

}  // namespace pairstream::cli
