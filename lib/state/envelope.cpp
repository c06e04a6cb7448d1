#include "state/envelope.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "pairstream/errors.hpp"

namespace pairstream {
namespace {

constexpr std::string_view magic = "\x89PSTRM\r\n";
constexpr std::size_t version_offset = 8;
constexpr std::size_t kind_offset = 12;
constexpr std::size_t length_offset = 36;
constexpr std::size_t body_offset = 44;
constexpr std::size_t kind_capacity = length_offset - kind_offset;
constexpr std::size_t frame_size = body_offset + sizeof(std::uint32_t);

template <class T>
T read_at(ByteView bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

template <class T>
void write_at(Bytes& bytes, std::size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

std::uint32_t checksum(ByteView bytes, std::uint32_t earlier = 0) {
  return crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void write_header(Bytes& bytes, std::string_view kind, std::uint32_t version,
                  std::uint64_t length) {
  std::memcpy(bytes.data(), magic.data(), magic.size());
  write_at(bytes, version_offset, version);
  std::memcpy(&bytes[kind_offset], kind.data(), std::min(kind.size(), kind_capacity));
  write_at(bytes, length_offset, length);
}

}  // namespace

std::string checkpoint_kind(ByteView bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!magic.starts_with(text.substr(0, magic.size()))) {
    throw InvalidState("this is not a pairstream checkpoint: it lacks the magic number");
  }
  if (bytes.size() < frame_size) {
    throw InvalidState(fmt::format("the checkpoint is truncated: it has {} bytes", bytes.size()));
  }
  if (const auto version = state::version_of(bytes); version > format_version) {
    throw InvalidState(fmt::format(
        "the checkpoint has format version {}, newer than this build's {}; upgrade pairstream",
        version, format_version));
  }
  const std::string_view kind = text.substr(kind_offset, kind_capacity);
  return std::string(kind.substr(0, kind.find('\0')));
}

Bytes state::blank_header() { return Bytes(body_offset); }

Bytes state::wrap(std::string_view kind, ByteView body) {
  Bytes bytes = blank_header();
  bytes.insert(bytes.end(), body.begin(), body.end());
  return complete(kind, std::move(bytes));
}

Bytes state::complete(std::string_view kind, Bytes bytes, std::uint32_t version) {
  const std::size_t end = bytes.size();
  bytes.resize(end + sizeof(std::uint32_t));
  write_header(bytes, kind, version, end - body_offset);
  write_at(bytes, end, checksum(ByteView(bytes).first(end)));
  return bytes;
}

state::FileEnvelope::FileEnvelope(const io::Descriptor& file) : file_(&file) {
  file.write(blank_header());
}

void state::FileEnvelope::append(ByteView piece) {
  file_->write(piece);
  length_ += piece.size();
  checksum_ = checksum(piece, checksum_);
}

void state::FileEnvelope::complete(std::string_view kind) const {
  Bytes header = blank_header();
  write_header(header, kind, format_version, length_);
  const std::array<std::uint32_t, 1> whole{static_cast<std::uint32_t>(
      crc32_combine(checksum(header), checksum_, static_cast<z_off_t>(length_)))};
  file_->write(std::as_bytes(std::span(whole)));
  file_->rewind();
  file_->write(header);
}

std::uint32_t state::version_of(ByteView checkpoint) {
  return read_at<std::uint32_t>(checkpoint, version_offset);
}

ByteView state::unchecked_body(ByteView checkpoint) {
  return checkpoint.subspan(body_offset, checkpoint.size() - frame_size);
}

ByteView state::unwrap(std::string_view kind, ByteView checkpoint) {
  const std::string found = checkpoint_kind(checkpoint);
  const auto length = read_at<std::uint64_t>(checkpoint, length_offset);
  const std::size_t present = checkpoint.size() - frame_size;
  if (length > present) {
    throw InvalidState(
        fmt::format("the checkpoint is truncated: its body has {} of {} bytes", present, length));
  }
  const std::size_t end = body_offset + present;
  if (read_at<std::uint32_t>(checkpoint, end) != checksum(checkpoint.first(end))) {
    throw InvalidState("the checkpoint is corrupt: its checksum does not match");
  }
  if (found != kind) {
    throw InvalidState(fmt::format("the checkpoint is of kind '{}', not '{}'", found, kind));
  }
  return unchecked_body(checkpoint);
}

}  // namespace pairstream
