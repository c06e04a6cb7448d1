#pragma once

#include <string_view>

#include "io/descriptor.hpp"
#include "pairstream/checkpoint.hpp"

// The frame around a checkpoint's body. Integers are little-endian.
//
//   bytes 0-7    magic: 89 'P' 'S' 'T' 'R' 'M' 0D 0A
//         8-11   format version
//         12-35  kind of object, ASCII, padded with zeros
//         36-43  length n of the body
//         44-    body, n bytes
//         last 4 CRC-32 of everything before it
namespace pairstream::state {

/// Room for the header. Append the body to it, then `complete` it.
[[nodiscard]] Bytes blank_header();
[[nodiscard]] Bytes complete(std::string_view kind, Bytes bytes,
                             std::uint32_t version = format_version);
/// Both steps, for a body that is already whole.
[[nodiscard]] Bytes wrap(std::string_view kind, ByteView body);

/// Writes the same bytes to a new file, from a body that comes in pieces.
class FileEnvelope {
 public:
  /// `file` is borrowed.
  explicit FileEnvelope(const io::Descriptor& file);
  void append(ByteView piece);
  void complete(std::string_view kind) const;

 private:
  const io::Descriptor* file_;
  std::uint64_t length_ = 0;
  std::uint32_t checksum_ = 0;  ///< Of the body so far.
};

/// For bytes that `checkpoint_kind` has accepted.
[[nodiscard]] std::uint32_t version_of(ByteView checkpoint);
/// The bytes between the header and the checksum, with the same precondition.
[[nodiscard]] ByteView unchecked_body(ByteView checkpoint);

/// The body, after checking the length, the checksum and the kind. Throws InvalidState.
[[nodiscard]] ByteView unwrap(std::string_view kind, ByteView checkpoint);

}  // namespace pairstream::state
