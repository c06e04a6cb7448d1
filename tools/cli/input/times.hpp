#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pairstream::cli {

/// Whether a cell has the shape of a date or a time of day, in any common spelling.
[[nodiscard]] bool looks_like_time(std::string_view text);

/// Throws InvalidOptions unless `format` describes a date and nothing more.
void check_date_format(std::string_view format);

/// Reads the dates of one column as seconds since 1970. A time without a zone is taken as UTC.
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

  std::vector<std::string> formats_;
  // The last date, once only one format fits. It is slow to read, and most rows share it.
  std::string day_;
  double midnight_ = 0;
};

}  // namespace pairstream::cli
