#include "live/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <utility>

#include "errors.hpp"
#include "input/cells.hpp"
#include "input/limits.hpp"
#include "input/lines.hpp"
#include "output/console.hpp"

namespace pairstream::cli {
namespace {

constexpr std::string_view journal_word = "pairstream-journal-1";
constexpr std::string_view line_ends = "\r\n";

/// Acts as a pipe that has not ended, so that the columns are chosen as they were in the first run.
class BacklogSource final : public Source {
 public:
  explicit BacklogSource(std::string text) : text_(std::move(text)) {}

  std::size_t read(std::span<char> buffer) override {
    if (position_ == text_.size()) throw Interrupted();
    const std::size_t count = text_.copy(buffer.data(), buffer.size(), position_);
    position_ += count;
    return count;
  }

  bool ready(std::chrono::milliseconds /*patience*/) override { return position_ < text_.size(); }

 private:
  std::string text_;
  std::size_t position_ = 0;
};

}  // namespace

/// Holds back a line until it is whole, so that a part never ends within one.
class Journal::Recorder final : public Source {
 public:
  Recorder(Journal& journal, std::unique_ptr<Source> source)
      : journal_(&journal), source_(std::move(source)) {}

  std::size_t read(std::span<char> buffer) override {
    while (given_ == whole_) {
      if (!take_more()) return 0;
    }
    const std::size_t count = std::min(buffer.size(), whole_ - given_);
    std::copy_n(&held_[given_], count, buffer.data());
    given_ += count;
    return count;
  }

  bool ready(std::chrono::milliseconds patience) override {
    // Part of a line is not enough, since `read` would wait for the rest.
    while (given_ == whole_ && source_->ready(patience)) {
      if (!take_more()) return true;
    }
    return given_ < whole_;
  }

 private:
  bool take_more() {
    constexpr std::size_t chunk = std::size_t{64} << 10U;
    const std::size_t torn = end_ - whole_;
    if (whole_ > 0) std::copy_n(held_.data() + whole_, torn, held_.data());
    given_ = whole_ = 0;
    end_ = torn;
    held_.resize(std::max(held_.size(), torn + chunk));
    const std::size_t count = source_->read(std::span(held_).subspan(torn, chunk));
    end_ += count;
    const std::size_t last = std::string_view(held_).substr(torn, count).find_last_of(line_ends);
    if (last != std::string_view::npos) whole_ = torn + last + 1;
    if (whole_ > 0) journal_->append({held_.data(), whole_});
    // The reader takes a last line with no end, and refuses one that is too long.
    if (count == 0 && end_ > 0) journal_->append(held_.substr(0, end_) + '\n');
    if (count == 0 || (whole_ == 0 && end_ > max_line_bytes)) whole_ = end_;
    return end_ > 0;
  }

  Journal* journal_;
  std::unique_ptr<Source> source_;
  std::string held_;
  std::size_t given_ = 0;
  std::size_t whole_ = 0;
  std::size_t end_ = 0;
};

Journal::Journal(const std::string& state)
    : stem_(std::filesystem::weakly_canonical(std::filesystem::absolute(state)).string() +
            ".journal.") {}

std::string Journal::path_of(std::uint64_t part) const { return stem_ + std::to_string(part); }

std::map<std::uint64_t, std::filesystem::path> Journal::parts() const {
  std::map<std::uint64_t, std::filesystem::path> found;
  const std::filesystem::path folder = std::filesystem::path(stem_).parent_path();
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string& path = entry.path().native();
    if (!path.starts_with(stem_)) continue;
    if (const auto part = read_integer(path.substr(stem_.size()))) found[*part] = path;
  }
  return found;
}

std::optional<Journal::Backlog> Journal::backlog(std::uint64_t progress) const {
  std::string lines;
  std::optional<bool> repeats_first_row;
  for (const auto& [part, path] : parts()) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw IoError("cannot read the journal " + path.string());
    std::string word;
    std::uint64_t start = 0;
    std::size_t top = 0;
    file >> word >> start >> top;
    if (file.get() != '\n' || word != journal_word || start < progress) continue;
    if (!repeats_first_row && start > progress) {
      say(fmt::format("{} follows another checkpoint than this one, and is dropped",
                      path.string()));
      continue;
    }
    const std::string text(std::istreambuf_iterator<char>(file), {});
    const std::size_t end = text.find_last_of(line_ends) + 1;  // A kill may tear the last line.
    if (end <= top) continue;
    const std::size_t first = repeats_first_row ? top : 0;
    lines.append(text, first, end - first);
    repeats_first_row = repeats_first_row.value_or(top > 0);
  }
  if (!repeats_first_row) return std::nullopt;
  return Backlog{std::make_unique<BacklogSource>(std::move(lines)), *repeats_first_row};
}

std::string Journal::set_aside() {
  const std::string aside = fmt::format("{}unread.{}.", stem_, std::time(nullptr));
  for (const auto& [part, path] : parts()) rename(path, aside + std::to_string(part));
  return aside + "*";
}

std::unique_ptr<Source> Journal::record(std::unique_ptr<Source> source) {
  auto recorder = std::make_unique<Recorder>(*this, std::move(source));
  recorder_ = recorder.get();
  return recorder;
}

void Journal::drain() {
  try {
    for (std::array<char, 4096> unused{}; recorder_ != nullptr && recorder_->read(unused) > 0;) {
    }
  } catch (const Interrupted&) {
    if (file_) file_->sync();
  }
}

void Journal::append(std::string_view lines) {
  if (!file_) {
    file_.emplace(path_of(part_), O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
    fchmod(file_->number(), S_IRUSR | S_IWUSR);
    const std::string top = top_known_ ? top_ : "";
    const std::string opening =
        fmt::format("{} {} {}\n{}", journal_word, progress_, top.size(), top);
    file_->write(std::as_bytes(std::span(opening)));
  }
  file_->write(std::as_bytes(std::span(lines)));
  part_size_ += lines.size();
  written_ += lines.size();
  unsynced_ = true;
  if (!top_known_ && top_.size() < max_line_bytes) top_.append(lines);
}

void Journal::note_first_row(const Reader& reader) {
  if (recorder_ == nullptr || std::exchange(top_known_, true)) return;
  std::string top;
  for (Lines lines(memory_source(top_)); lines.next() && lines.number() < reader.line();) {
    top.append(lines.text()).push_back('\n');
  }
  top_ = reader.is_json() ? "" : top.append(reader.raw()) + '\n';
}

void Journal::begin_part(std::uint64_t progress) {
  file_.reset();
  ++part_;
  progress_ = progress;
  part_size_ = 0;
}

void Journal::drop_earlier_parts() { std::filesystem::remove(path_of(part_ - 1)); }

void Journal::restart(std::uint64_t progress) {
  begin_part(progress);
  for (const auto& [part, path] : parts()) std::filesystem::remove(path);
}

void Journal::sync_if_due() {
  const auto now = std::chrono::steady_clock::now();
  if (!file_ || !unsynced_ || now < next_sync_) return;
  file_->sync();
  unsynced_ = false;
  const auto done = std::chrono::steady_clock::now();
  next_sync_ = done + std::max<decltype(done - now)>(std::chrono::seconds(1), 20 * (done - now));
}

}  // namespace pairstream::cli
