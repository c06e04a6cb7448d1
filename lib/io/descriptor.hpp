#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pairstream/checkpoint.hpp"

namespace pairstream::io {

/// An open file. Each call resumes after a signal, and throws IoError with the file's name.
class Descriptor {
 public:
  /// `flags` are those of open(2).
  Descriptor(const std::string& path, int flags);
  /// A second handle on a file that is already open, such as standard output.
  [[nodiscard]] static Descriptor duplicate(int number, std::string name);

  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  /// Returns zero at the end.
  [[nodiscard]] std::size_t read_some(std::span<std::byte> buffer) const;
  void write(ByteView bytes) const;
  /// Returns how many were written, which after a signal may be none.
  [[nodiscard]] std::size_t write_some(ByteView bytes) const;
  /// Moves to the start of a regular file.
  void rewind() const;
  /// Returns once what was written is on the disk. Does nothing for a pipe or a terminal.
  void sync() const;

  /// Nothing for a pipe or a device.
  [[nodiscard]] std::optional<std::uint64_t> regular_size() const;
  [[nodiscard]] int number() const { return number_; }

  /// Throws IoError for the current errno: "cannot <action> <name>: <cause>".
  [[noreturn]] void fail(std::string_view action) const;

 private:
  Descriptor() = default;
  /// Whether a call that failed should be made again, once the file is ready for `events`.
  [[nodiscard]] bool worth_retrying(short events) const;

  std::string name_;
  int number_ = -1;
};

}  // namespace pairstream::io
