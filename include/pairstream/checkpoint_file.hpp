#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "pairstream/checkpoint.hpp"

namespace pairstream {

/// The bytes of a checkpoint file. No lock is needed, because writers replace the file atomically.
/// Throws IoError, or InvalidState if the header is not a checkpoint's or has a newer format.
[[nodiscard]] Bytes read_checkpoint(const std::filesystem::path& path);

/// Replaces a file atomically, and returns once the new one is on the disk. After a crash or an
/// IoError the path holds either all of the old bytes or all of the new. A symbolic link is
/// followed, and permissions are kept. The temporary file is "<path>.partial".
void replace_file(const std::filesystem::path& path, ByteView bytes);

/// Exclusive write access to one checkpoint file, for as long as this object lives.
///
///     CheckpointFile file("pump.state");
///     const std::optional<Bytes> saved = file.read();
///     Ranker ranker = saved ? Ranker::load(*saved) : Ranker(8);
///     ...
///     file.write(ranker.save());
///
/// The lock is on "<path>.lock", and the system releases it however the process ends.
class CheckpointFile {
 public:
  /// Throws IoError at once if another process or object holds the file.
  explicit CheckpointFile(const std::filesystem::path& path);
  CheckpointFile(CheckpointFile&& other) noexcept;
  CheckpointFile& operator=(CheckpointFile&& other) noexcept;
  ~CheckpointFile();

  /// As read_checkpoint, or nothing if there is no such file yet.
  [[nodiscard]] std::optional<Bytes> read() const;
  /// As replace_file.
  void write(ByteView checkpoint) const;
  /// With any symbolic links followed.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  class Lock;
  std::filesystem::path path_;
  std::unique_ptr<Lock> lock_;
};

}  // namespace pairstream
