#include "io/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "pairstream/errors.hpp"

namespace pairstream::io {

Descriptor::Descriptor(const std::string& path, int flags)
    : name_(path), number_(open(path.c_str(), flags | O_CLOEXEC, DEFFILEMODE)) {
  if (number_ < 0) fail("open");
}

Descriptor Descriptor::duplicate(int number, std::string name) {
  Descriptor copy;
  copy.name_ = std::move(name);
  copy.number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy.number_ < 0) copy.fail("open");
  return copy;
}

Descriptor::Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(name_, other.name_);
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::size_t Descriptor::read_some(std::span<std::byte> buffer) const {
  for (;;) {
    const ssize_t count = ::read(number_, buffer.data(), buffer.size());
    if (count >= 0) return count;
    if (!worth_retrying(POLLIN)) fail("read");
  }
}

std::size_t Descriptor::write_some(ByteView bytes) const {
  const ssize_t count = ::write(number_, bytes.data(), bytes.size());
  if (count < 0 && !worth_retrying(POLLOUT)) fail("write to");
  return count < 0 ? 0 : count;
}

void Descriptor::write(ByteView bytes) const {
  while (!bytes.empty()) bytes = bytes.subspan(write_some(bytes));
}

void Descriptor::rewind() const {
  if (lseek(number_, 0, SEEK_SET) != 0) fail("write to");
}

void Descriptor::sync() const {
  if (fsync(number_) != 0 && errno != EINVAL && errno != ENOTSUP) fail("write to");
}

std::optional<std::uint64_t> Descriptor::regular_size() const {
  struct stat status = {};
  if (fstat(number_, &status) != 0) fail("examine");
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

void Descriptor::fail(std::string_view action) const {
  throw IoError(
      fmt::format("cannot {} {}: {}", action, name_, std::generic_category().message(errno)));
}

bool Descriptor::worth_retrying(short events) const {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{number_, events, 0};  // A parent process may hand over a non-blocking pipe.
  poll(&request, 1, -1);
  return true;
}

}  // namespace pairstream::io
