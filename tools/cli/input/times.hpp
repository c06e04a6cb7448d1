#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pairstream::cli {

/// Whether a cell has the shape of a date or a time of day, in any common spelling.
[[nodiscard]] bool looks_like_time(std::string_view text);

/// The seconds since 1970 of a date without separators: 20240115, 202401150830, 20240115083000 or
/// 20240115T083000. Nothing if it is not one.
[[nodiscard]] std::optional<double> compact_seconds(std::string_view text);

/// Whether a number is a date from 1990 to 2060, as a spreadsheet's days since 1900, or as Unix
/// time in seconds, milliseconds, microseconds or nanoseconds.
[[nodiscard]] bool could_be_clock(double value);

/// Throws InvalidOptions unless `format` describes a date and nothing more.
void check_date_format(std::string_view format);

/// Reads the dates of one column as seconds since 1970. A time without a zone is taken as UTC.
/// A time of day alone counts from the first midnight, and goes on into the next day.
class DateReader {
 public:
  /// `date_format` is the date's part in strftime's notation. If it is empty, it is whichever
  /// common spelling fits the column, of which `examples` are the first cells.
  DateReader(const std::string& date_format, std::span<const std::string> examples);

  /// Nothing if `text` is no such date. Throws UnreadableInput if it could be either of two.
  [[nodiscard]] std::optional<double> seconds(std::string_view text);

 private:
  /// Drops the formats that do not fit, unless none does. Returns each reading.
  std::vector<double> narrow(std::string_view text);
  std::optional<double> time_of_day(std::string_view text);

  std::vector<std::string> formats_;
  // The last date, once only one format fits. It is slow to read, and most rows share it.
  std::string day_;
  double midnight_ = 0;
  std::optional<double> last_time_of_day_;
};

}  // namespace pairstream::cli
