#include "input/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "errors.hpp"
#include "input/limits.hpp"

namespace pairstream::cli {
namespace {

constexpr std::size_t read_bytes = std::size_t{64}
                                   << 10U;  // Fits in cache, and is what a pipe holds.
constexpr std::size_t look_ahead_bytes = 4 * read_bytes;
constexpr std::size_t buffer_bytes = 2 * max_line_bytes + look_ahead_bytes;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The first CR or LF, or npos. It looks a window at a time, since a file may hold only CRs.
std::size_t find_line_end(std::string_view text) {
  constexpr std::size_t window = 1024;
  for (std::size_t from = 0; from < text.size(); from += window) {
    const std::string_view part = text.substr(from, window);
    const std::size_t lf = part.find('\n');
    const std::size_t found = std::min(lf, part.substr(0, lf).find('\r'));
    if (found != std::string_view::npos) return from + found;
  }
  return std::string_view::npos;
}

[[noreturn]] void refuse_long_line(std::uint64_t number) {
  throw UnreadableInput(
      fmt::format("line {} is longer than the limit of {} MiB; give one row on each line", number,
                  max_line_bytes >> 20U));
}

}  // namespace

Lines::Lines(std::unique_ptr<Source> source)
    : source_(std::move(source)), buffer_(new char[buffer_bytes + padding]) {}

bool Lines::look_ahead() {
  using namespace std::chrono_literals;
  constexpr auto quiet = 50ms;     // A file that is being piped in leaves no such gap.
  constexpr auto longest = 250ms;  // The most that a live stream's first row is held back.
  const std::size_t goal = std::min(end_ + look_ahead_bytes, buffer_bytes);
  read(goal - end_);
  const auto deadline = std::chrono::steady_clock::now() + longest;
  while (end_ < goal && !ended_ &&
         source_->ready(std::chrono::steady_clock::now() < deadline ? quiet : 0ms)) {
    read(goal - end_);
  }
  if (end_ - ahead().size() > max_line_bytes)
    refuse_long_line(std::ranges::count(ahead(), '\n') + 1);
  return !ended_ && end_ < buffer_bytes;
}

std::string_view Lines::ahead() const {
  const std::string_view all(buffer_.get(), end_);
  return ended_ ? all : all.substr(0, all.find_last_of("\r\n") + 1);
}

bool Lines::next() {
  start_ = cursor_;
  number_ += 1 + std::exchange(extensions_, 0);
  if (!scan()) return false;
  // Files that were concatenated have a byte order mark at each join.
  if (text().starts_with(byte_order_mark)) {
    start_ += byte_order_mark.size();
    length_ -= byte_order_mark.size();
  }
  first_length_ = length_;
  return true;
}

bool Lines::extend() {
  ++extensions_;
  return scan();
}

void Lines::retract() {
  length_ = first_length_;
  extensions_ = 0;
  cursor_ = std::min(start_ + length_ + 1, end_);
  after_cr_ = cursor_ > start_ + length_ && buffer_[cursor_ - 1] == '\r';
}

bool Lines::scan() {
  if (std::exchange(after_cr_, false) && (cursor_ < end_ || refill()) && buffer_[cursor_] == '\n') {
    if (start_ == cursor_) ++start_;
    ++cursor_;
  }
  std::size_t searched = 0;
  std::size_t found = 0;
  while ((found = find_line_end({&buffer_[cursor_ + searched], end_ - cursor_ - searched})) ==
         std::string_view::npos) {
    searched = end_ - cursor_;
    if (end_ - start_ > max_line_bytes) refuse_long_line(number_);
    if (refill()) continue;
    if (searched == 0) return false;
    length_ = end_ - start_;
    cursor_ = end_;
    return true;
  }
  cursor_ += searched + found;
  length_ = cursor_ - start_;
  if (length_ > max_line_bytes) refuse_long_line(number_);
  after_cr_ = buffer_[cursor_++] == '\r';
  return true;
}

bool Lines::refill() {
  if (ended_) return false;
  std::memmove(buffer_.get(), &buffer_[start_], end_ - start_);
  cursor_ -= start_;
  end_ -= std::exchange(start_, 0);
  read(read_bytes);
  return !ended_;
}

void Lines::read(std::size_t most) {
  const std::size_t count = source_->read({&buffer_[end_], most});
  end_ += count;
  ended_ = count == 0;
}

}  // namespace pairstream::cli
