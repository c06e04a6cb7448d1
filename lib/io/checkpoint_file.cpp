#include "pairstream/checkpoint_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <tuple>

#include "io/replacement.hpp"
#include "pairstream/errors.hpp"

namespace pairstream {
namespace {

namespace fs = std::filesystem;

/// Where a path leads, even through a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // As in Linux. A loop is then reported by open().
  std::error_code not_a_link;
  for (int links = 0; links < most_links; ++links) {
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

/// Fills `bytes` from `filled` on, and cuts it short if the file ends first.
void read_into(const io::Descriptor& file, Bytes& bytes, std::size_t filled) {
  while (filled < bytes.size()) {
    const std::size_t count = file.read_some(std::span(bytes).subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
}

}  // namespace

Bytes read_checkpoint(const fs::path& path) {
  constexpr std::size_t first_page = 4096;
  const io::Descriptor file(path, O_RDONLY);
  Bytes bytes(first_page);
  read_into(file, bytes, 0);
  std::ignore = checkpoint_kind(bytes);
  // The size of a pipe is not known, and a file's is only a hint.
  for (std::size_t wanted = first_page; bytes.size() == wanted;) {
    const std::size_t filled = bytes.size();
    wanted = std::max<std::size_t>(2 * filled, file.regular_size().value_or(0) + 1);
    bytes.resize(wanted);
    read_into(file, bytes, filled);
  }
  return bytes;
}

void io::replace_file(const fs::path& path, const std::function<void(const Descriptor&)>& fill) {
  const fs::path target = follow_links(path);
  struct stat old = {};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    throw IoError(fmt::format("cannot replace {}: it is not a regular file", path.string()));
  }
  const std::string partial = target.string() + ".partial";
  unlink(partial.c_str());  // Left by an earlier crash, if it exists.
  const io::Descriptor file(partial, O_WRONLY | O_CREAT | O_EXCL);
  try {
    if (exists) {
      // Best effort: the user or the file system may not allow these.
      std::ignore = fchown(file.number(), static_cast<uid_t>(-1), old.st_gid);
      std::ignore = fchown(file.number(), old.st_uid, static_cast<gid_t>(-1));
      fchmod(file.number(), old.st_mode);
    }
    fill(file);
    file.sync();
    if (std::rename(partial.c_str(), target.c_str()) != 0) file.fail("rename");
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  // The rename is durable only once the directory is synced too.
  io::Descriptor(target.parent_path() / ".", O_RDONLY | O_DIRECTORY).sync();
}

void replace_file(const fs::path& path, ByteView bytes) {
  io::replace_file(path, [&](const io::Descriptor& file) { file.write(bytes); });
}

class CheckpointFile::Lock {
 public:
  explicit Lock(const fs::path& checkpoint)
      : path_(checkpoint.string() + ".lock"), file_(take(checkpoint)) {
    // The previous holder removes the file, perhaps between our opening and locking it.
    while (!still_named()) file_ = take(checkpoint);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { unlink(path_.c_str()); }

 private:
  [[nodiscard]] io::Descriptor take(const fs::path& checkpoint) const {
    io::Descriptor file(path_, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (flock(file.number(), LOCK_EX | LOCK_NB) == 0) return file;
    if (errno != EWOULDBLOCK) file.fail("lock");
    throw IoError(
        fmt::format("{} is locked: another process is writing it; stop that one, or use "
                    "another state file",
                    checkpoint.string()));
  }

  [[nodiscard]] bool still_named() const {
    struct stat held = {};
    struct stat named = {};
    if (fstat(file_.number(), &held) != 0) file_.fail("examine");
    return stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
  }

  std::string path_;
  io::Descriptor file_;
};

CheckpointFile::CheckpointFile(const fs::path& path)
    : path_(follow_links(path)), lock_(std::make_unique<Lock>(path_)) {}

CheckpointFile::CheckpointFile(CheckpointFile&&) noexcept = default;
CheckpointFile& CheckpointFile::operator=(CheckpointFile&&) noexcept = default;
CheckpointFile::~CheckpointFile() = default;

std::optional<Bytes> CheckpointFile::read() const {
  if (access(path_.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  return read_checkpoint(path_);
}

void CheckpointFile::write(ByteView checkpoint) const { replace_file(path_, checkpoint); }

}  // namespace pairstream
