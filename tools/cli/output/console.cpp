#include "output/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "errors.hpp"

namespace pairstream::cli {
namespace {

constexpr auto progress_interval = std::chrono::milliseconds(250);

/// What returns to the start of the line and clears it, on a terminal.
std::string_view clear_line() { return isatty(STDERR_FILENO) != 0 ? "\r\x1B[K" : ""; }

/// A log that cannot be written is no reason to stop scoring.
void write_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void say(std::string_view message) {
  write_error(fmt::format("{}pairstream: {}\n", clear_line(), message));
}

void describe_input(Reader& reader, const Features* features) {
  for (const std::string& note : reader.notes()) say(note);
  reader.send_notes_to(say);
  if (features == nullptr) return;
  if (const std::string left_out = features->left_out(); !left_out.empty()) say(left_out);
}

std::string with_commas(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

Tally::Tally() : next_progress_(start_ + progress_interval) {}

void Tally::count_bad_row(std::uint64_t row, std::uint64_t line, std::string_view cause) {
  constexpr std::uint64_t always_named = 100;
  if (++bad_rows_ > always_named && Clock::now() < next_complaint_) return;
  next_complaint_ = Clock::now() + std::chrono::seconds(1);
  say(row == 0 ? fmt::format("line {}: {}", line, cause)
               : fmt::format("row {} (line {}): {}", row, line, cause));
  if (bad_rows_ == always_named) say("from now on, one bad row a second is named; all are counted");
}

void Tally::show_progress(const Pause& pause) {
  if (Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + progress_interval;
  // No progress line is needed while the rows themselves go to the terminal.
  if (clear_line().empty() || isatty(STDOUT_FILENO) != 0) return;
  const std::string share =
      std::isnan(pause.done) ? "" : fmt::format("{:.0f}%, ", 100 * std::min(pause.done, 1.0));
  write_error(fmt::format("{}{}{}", clear_line(), share, summary()));
}

std::string Tally::summary() const {
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  return fmt::format("{0} {1}{2}{3} in {4:.2f} s ({5} {1}s/s)", rows_, noun_, rows_ == 1 ? "" : "s",
                     bad_rows_ > 0 ? fmt::format(", {} bad,", bad_rows_) : "", elapsed,
                     with_commas(std::llround(static_cast<double>(rows_) / elapsed)));
}

void Tally::refuse_if_all_bad() const {
  if (rows_ > 0 && !has_good_row()) throw UnreadableInput("none of the rows could be used");
}

}  // namespace pairstream::cli
