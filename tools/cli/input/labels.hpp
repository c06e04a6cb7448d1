#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/reader.hpp"
#include "input/times.hpp"

namespace pairstream::cli {

struct LabelOptions {
  std::string time{};  ///< One column, or a date and a time of day as "Date,Time".
  std::string key{};   ///< One column, or several.
  std::string date_format{};
  std::string tag{};  ///< With `value`, where each line holds one reading.
  std::string value{};
  Format output = Format::csv;  ///< Of the lines that the labels are passed on to.
};

/// A row's time and key. Both are passed on as they were written.
class Labels {
 public:
  /// Claims the columns. `reader` must outlive this.
  Labels(Reader& reader, const LabelOptions& options);

  /// Empty where there is none. Valid until the reader moves.
  [[nodiscard]] std::string_view time() {
    if (time_.empty()) return {};
    return time_.size() == 1 ? reader_->text(time_[0]) : joined_time();
  }
  /// Several columns are joined by "/". It is empty if any of them is.
  [[nodiscard]] std::string_view key() {
    if (key_.empty()) return {};
    return key_.size() == 1 ? reader_->text(key_[0]) : joined_key();
  }
  /// As `key`, but throws InvalidInput if there should be one and the cell is empty.
  [[nodiscard]] std::string_view required_key();
  /// The time as a number: itself, or a date's seconds. NaN if there is none.
  /// Throws InvalidInput if it is neither.
  [[nodiscard]] double clock();
  /// The same, but NaN for a time that cannot be read.
  [[nodiscard]] double clock_if_legible();
  /// Throws UnreadableInput if the first rows of the input are the newest.
  void require_forward_time() const;

 private:
  [[nodiscard]] bool has_numeric_time() const;
  double read_clock(std::string_view text);
  std::string_view joined_time();
  std::string_view joined_key();

  Reader* reader_;
  std::vector<Column> time_;
  std::vector<Column> key_;
  std::string date_format_;
  std::optional<DateReader> dates_;
  std::string joined_time_;
  std::string joined_key_;
  // The last time that was read. The readings of one row, and often the keys, share it.
  std::string last_time_;
  double last_clock_ = missing;
  int illegible_ = 0;  // Consecutive times that could not be read.
};

}  // namespace pairstream::cli
