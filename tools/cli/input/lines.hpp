#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "input/source.hpp"

namespace pairstream::cli {

/// Cuts bytes into lines at LF, CRLF or CR, in fixed memory and without copying them.
/// Throws UnreadableInput for a line of more than max_line_bytes.
class Lines {
 public:
  /// This many bytes past a line's end may be read, as vector parsers do.
  static constexpr std::size_t padding = 64;

  explicit Lines(std::unique_ptr<Source> source);

  /// Before the first `next`: waits for more input, and takes in whatever follows it promptly.
  /// Returns false if no further call could show more.
  bool look_ahead();
  /// The whole lines that `look_ahead` has taken in.
  [[nodiscard]] std::string_view ahead() const;
  /// Whether the source has no more bytes to give.
  [[nodiscard]] bool ended() const { return ended_; }

  /// Moves to the next line. Returns false at the end.
  bool next();
  /// Adds the next line to the current text. Returns false at the end.
  bool extend();
  /// Gives back the lines that `extend` added.
  void retract();

  /// Without its line end or a byte order mark. Valid until the next move.
  [[nodiscard]] std::string_view text() const { return {&buffer_[start_], length_}; }
  /// Of the text's first line, counting from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }

 private:
  bool scan();
  bool refill();
  void read(std::size_t most);

  std::unique_ptr<Source> source_;
  std::unique_ptr<char[]> buffer_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch it all
  std::size_t start_ = 0;           // Of the current text.
  std::size_t length_ = 0;
  std::size_t first_length_ = 0;  // Of the text before it was extended.
  std::size_t cursor_ = 0;        // Where the following line begins.
  std::size_t end_ = 0;           // Of the bytes at hand.
  std::uint64_t number_ = 0;
  std::uint64_t extensions_ = 0;
  bool after_cr_ = false;  // An LF that comes next belongs to the last line end.
  bool ended_ = false;
};

}  // namespace pairstream::cli
