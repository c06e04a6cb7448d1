#include "output/output.hpp"

#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <utility>

#include "errors.hpp"
#include "input/cells.hpp"
#include "input/text.hpp"
#include "signals.hpp"

namespace pairstream::cli {
namespace {

constexpr std::size_t full_bytes = std::size_t{60} << 10U;  // Just under what a pipe holds.

bool is_formula(std::string_view text) {
  if (text.empty() || is_digit(text[0])) return false;
  if (text[0] == '\t' || text[0] == '\r') return true;
  text = trim(text);
  if (text.empty() || std::string_view("=+-@").find(text[0]) == std::string_view::npos)
    return false;
  double number = 0;
  return !read_plain_number(text.substr(text[0] == '+' ? 1 : 0), '.', number);
}

/// Straight into the buffer, which is quicker than through a growing iterator.
template <class Number>
void append_number(fmt::memory_buffer& buffer, Number value) {
  constexpr std::size_t longest = 32;
  buffer.reserve(buffer.size() + longest);
  buffer.resize(fmt::format_to(buffer.end(), FMT_COMPILE("{}"), value) - buffer.begin());
}

bool ends_within_a_line(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return file.seekg(-1, std::ios::end) && file.get() != '\n';
}

}  // namespace

Output::Output(io::Descriptor file, std::string path) : file_(std::move(file)) {
  const std::optional<std::uint64_t> size = file_->regular_size();
  if (size) path_ = std::move(path);
  if (size > 0U && ends_within_a_line(path_)) file_->write(std::as_bytes(std::span("\n", 1)));
}

Output Output::standard() {
  std::error_code unknown;
  return {io::Descriptor::duplicate(STDOUT_FILENO, "standard output"),
          std::filesystem::read_symlink("/proc/self/fd/1", unknown)};
}

Output Output::appending(const std::string& path) {
  return {io::Descriptor(path, O_WRONLY | O_CREAT | O_APPEND), path};
}

void Output::end_header(bool shown) {
  header_.assign(buffer_.data(), buffer_.size());
  if (!shown) buffer_.clear();
}

void Output::reopen() {
  if (path_.empty()) return;
  sync();
  file_ = std::move(appending(path_).file_);
  if (is_empty_file()) buffer_.append(header_);
}

Output& Output::text(std::string_view value) {
  begin_cell();
  const auto special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  const bool quoted =
      std::ranges::any_of(value, special) || value.starts_with(' ') || value.ends_with(' ');
  if (quoted) buffer_.push_back('"');
  if (is_formula(value)) buffer_.push_back('\'');
  for (std::size_t mark = 0; quoted && (mark = value.find('"')) != std::string_view::npos;) {
    buffer_.append(value.substr(0, mark + 1));
    buffer_.push_back('"');
    value.remove_prefix(mark + 1);
  }
  buffer_.append(value);
  if (quoted) buffer_.push_back('"');
  return *this;
}

Output& Output::number(double value) {
  begin_cell();
  if (!std::isnan(value)) append_number(buffer_, value);
  return *this;
}

Output& Output::count(std::uint64_t value) {
  begin_cell();
  append_number(buffer_, value);
  return *this;
}

void Output::end_row() {
  in_row_ = false;
  if (listener_) {
    listener_({buffer_.data(), buffer_.size()});
    buffer_.clear();
    return;
  }
  buffer_.push_back('\n');
  if (file_ && buffer_.size() >= full_bytes) flush();
}

void Output::line(std::string_view content) {
  buffer_.append(content);
  end_row();
}

void Output::take_lines(fmt::memory_buffer& lines) {
  lines.append(buffer_);
  buffer_.clear();
}

void Output::lines(const fmt::memory_buffer& lines) {
  buffer_.append(lines);
  if (buffer_.size() >= full_bytes) flush();
}

void Output::flush() {
  for (ByteView rest = std::as_bytes(std::span(buffer_.data(), buffer_.size()));
       file_ && !rest.empty();) {
    rest = rest.subspan(file_->write_some(rest));
    if (!rest.empty() && stop_overdue()) throw OutputBlocked();
  }
  buffer_.clear();
}

void Output::sync() {
  flush();
  if (file_) file_->sync();
}

void Output::begin_cell() {
  if (std::exchange(in_row_, true)) buffer_.push_back(',');
}

}  // namespace pairstream::cli
