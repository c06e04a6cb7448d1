#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/reader.hpp"
#include "input/times.hpp"

namespace pairstream::cli {

struct LabelOptions {
  std::string time;  ///< One column, or a date and a time of day as "Date,Time".
  std::string key;
  std::string date_format;
};

/// A row's time and key. Both are passed on as they were written.
class Labels {
 public:
  /// Claims the columns. `reader` must outlive this.
  Labels(Reader& reader, const LabelOptions& options);

  /// Empty where there is none. Valid until the reader moves.
  [[nodiscard]] std::string_view time() {
    return time_.size() == 1 ? reader_->text(time_[0]) : joined_time();
  }
  [[nodiscard]] std::string_view key() const { return key_ ? reader_->text(*key_) : ""; }
  /// As `key`, but throws InvalidInput if there should be one and the cell is empty.
  [[nodiscard]] std::string_view required_key() const;
  /// The time as a number: itself, or a date's seconds. NaN if there is none.
  /// Throws InvalidInput if it is neither.
  [[nodiscard]] double clock();

 private:
  std::string_view joined_time();

  Reader* reader_;
  std::vector<Column> time_;
  std::optional<Column> key_;
  std::string date_format_;
  std::optional<DateReader> dates_;
  std::string joined_;
};

}  // namespace pairstream::cli
