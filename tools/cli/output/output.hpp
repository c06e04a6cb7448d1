#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace pairstream::cli {

/// Buffered lines of text or CSV. It writes whole lines only, and only when it is full or flushed,
/// so call `flush` at the end. A full disk or a closed pipe throws IoError.
class Output {
 public:
  [[nodiscard]] static Output standard();
  /// Adds to a file, on a fresh line.
  [[nodiscard]] static Output appending(const std::string& path);

  /// A CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe before it.
  Output& text(std::string_view value);
  /// A CSV cell that reads back as the same double, or is empty for NaN.
  Output& number(double value);
  Output& count(std::uint64_t value);
  void end_row();

  /// A whole line, as it is.
  void line(std::string_view content);

  void flush();
  /// Flushes, and waits for the disk if this is a file.
  void sync();

 private:
  explicit Output(io::Descriptor file) : file_(std::move(file)) {}
  void begin_cell();

  io::Descriptor file_;
  fmt::memory_buffer buffer_;
  bool in_row_ = false;
};

}  // namespace pairstream::cli
