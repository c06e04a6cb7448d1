#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "input/features.hpp"
#include "input/reader.hpp"

// What the program says on standard error.
namespace pairstream::cli {

/// One line, "pairstream: <message>", in place of any progress line.
void say(std::string_view message);
/// Says how the input is read, and which columns were left out.
void describe_input(Reader& reader, const Features* features);
inline void describe_input(Reader& reader, const Features& features) {
  describe_input(reader, &features);
}
/// "1,234,567".
[[nodiscard]] std::string with_commas(std::uint64_t count);
/// "1 row", "2,000 rows".
[[nodiscard]] std::string count_of(std::uint64_t count, std::string_view noun);

/// Counts the rows of one command, names the bad ones, and shows progress on a terminal.
class Tally {
 public:
  Tally();

  /// Sets the word for what a line holds, such as "reading", if that is not a row.
  void count_as(std::string_view noun) { noun_ = noun; }
  void count_row() { ++rows_; }
  /// For a row that has been counted. After the first hundred, one is named each second at most.
  void count_bad_row(std::uint64_t row, std::uint64_t line, std::string_view cause);
  /// The same for a line that gets no row number.
  void count_bad_line(std::uint64_t line, std::string_view cause) { count_bad_row(0, line, cause); }
  void show_progress(const Pause& pause);

  /// Throws UnreadableInput if there were rows, and none was good.
  void refuse_if_all_bad() const;
  [[nodiscard]] bool has_good_row() const { return rows_ > bad_rows_; }
  /// "20000 rows, 2 bad, in 0.02 s (1,000,000 rows/s)".
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  Clock::time_point next_progress_;
  Clock::time_point next_complaint_;
  std::string_view noun_ = "row";
  std::uint64_t rows_ = 0;
  std::uint64_t bad_rows_ = 0;
};

}  // namespace pairstream::cli
