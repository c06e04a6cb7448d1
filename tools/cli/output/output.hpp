#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace pairstream::cli {

/// Buffered lines of text or CSV. It writes whole lines only, and only when it is full or flushed,
/// so call `flush` at the end. A full disk or a closed pipe throws IoError.
class Output {
 public:
  using Listener = std::function<void(std::string_view line)>;

  /// These two add to a file on a fresh line.
  [[nodiscard]] static Output standard();
  [[nodiscard]] static Output appending(const std::string& path);
  /// Keeps its lines in memory, for `take_lines`.
  Output() = default;
  /// Gives each line to `listener` as soon as it ends.
  explicit Output(Listener listener) : listener_(std::move(listener)) {}

  /// A CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe before it.
  Output& text(std::string_view value);
  /// A CSV cell that reads back as the same double, or is empty for NaN.
  Output& number(double value);
  Output& count(std::uint64_t value);
  void end_row();

  /// A whole line, as it is.
  void line(std::string_view content);
  /// These two carry whole lines from one Output to another.
  void take_lines(fmt::memory_buffer& lines);
  void lines(const fmt::memory_buffer& lines);

  /// What has been written so far also opens each file that `reopen` finds empty.
  void end_header(bool shown);
  [[nodiscard]] bool is_empty_file() const {
    return file_ && file_->regular_size().value_or(0) == 0;
  }
  /// For a file that may have been moved aside: goes on in the one that now has its name.
  void reopen();

  /// Throws OutputBlocked if that outlasts a request to stop.
  void flush();
  /// Flushes, and waits for the disk if this is a file.
  void sync();

 private:
  Output(io::Descriptor file, std::string path);
  void begin_cell();

  std::optional<io::Descriptor> file_;
  std::string path_;  ///< Empty unless it is a regular file.
  Listener listener_;
  std::string header_;
  fmt::memory_buffer buffer_;
  bool in_row_ = false;
};

}  // namespace pairstream::cli
