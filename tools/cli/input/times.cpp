#include "input/times.hpp"

#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "errors.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Removes and returns the run of characters at the front that pass `test`.
std::string_view take_while(std::string_view& text, bool (*test)(char)) {
  const std::string_view run = text.substr(0, std::ranges::find_if_not(text, test) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

/// Reads `value` from the front of `text`, and removes what it read.
template <class Value>
bool take_parsed(std::string_view& text, const char* format, Value& value) {
  thread_local std::istringstream stream;  // Building one costs more than the parse.
  stream.clear();
  stream.str(std::string(text));
  if (!date::from_stream(stream, format, value)) return false;
  text.remove_prefix(stream.eof() ? text.size() : static_cast<std::size_t>(stream.tellg()));
  return true;
}

/// "Z", "+05:30", "-0400" or nothing, as seconds ahead of UTC.
std::optional<double> read_zone(std::string_view text) {
  if (is_one_of(text, "utc gmt z") || text.empty()) return 0;
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  const double sign = text[0] == '-' ? -1 : 1;
  for (const char* format : {"%H:%M", "%H%M", "%H"}) {
    std::string_view rest = text.substr(1);
    if (std::chrono::seconds offset{}; take_parsed(rest, format, offset) && rest.empty()) {
      return sign * static_cast<double>(offset.count());
    }
  }
  return std::nullopt;
}

/// What follows a date, as seconds since its midnight in UTC.
std::optional<double> read_time_of_day(std::string_view text) {
  if (text.starts_with('T') || text.starts_with(',')) text.remove_prefix(1);
  text = trim(text);
  if (text.empty()) return 0;
  for (const char* format : {"%H:%M:%S", "%H:%M", "%H.%M.%S", "%I:%M:%S %p", "%I:%M %p"}) {
    std::string_view rest = text;
    std::chrono::nanoseconds time{};
    if (!take_parsed(rest, format, time)) continue;
    if (const auto zone = read_zone(trim(rest))) {
      return std::chrono::duration<double>(time).count() - *zone;
    }
  }
  return std::nullopt;
}

std::optional<double> read_date(std::string_view text, const std::string& format) {
  constexpr date::year earliest{1000};  // "%Y" would also read the 24 of "24/07/20".
  date::year_month_day day{};
  if (!take_parsed(text, format.c_str(), day) || day.year() < earliest) return std::nullopt;
  const auto time = text.empty() || !is_digit(text[0]) ? read_time_of_day(text) : std::nullopt;
  if (!time) return std::nullopt;
  return std::chrono::duration<double>(date::sys_days(day).time_since_epoch()).count() + *time;
}

}  // namespace

bool looks_like_time(std::string_view text) {
  constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec";
  constexpr std::string_view weekdays = "mon tue wed thu fri sat sun";
  const bool has_colon = text.find(':') != std::string_view::npos;
  int parts = 0;
  while (!text.empty()) {
    if (is_digit(text[0])) {
      take_while(text, is_digit);
      ++parts;
    } else if (is_letter(text[0])) {
      const std::string_view word = take_while(text, is_letter);
      if (is_one_of(word.substr(0, 3), months)) {
        ++parts;
      } else if (!is_one_of(word.substr(0, 3), weekdays) && !is_one_of(word, "t z am pm utc gmt")) {
        return false;
      }
    } else if (std::string_view(" -/.:+").find(text[0]) != std::string_view::npos ||
               text.starts_with(", ")) {
      text.remove_prefix(1);
    } else {
      return false;
    }
  }
  return parts >= (has_colon ? 2 : 3);
}

DateReader::DateReader(const std::string& date_format, std::span<const std::string> examples)
    : formats_{"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y",
               "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y",
               "%b %d %Y", "%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y"} {
  if (!date_format.empty()) formats_ = {date_format};
  for (const std::string& example : examples) {
    if (formats_.size() > 1) narrow(example);
  }
}

std::optional<double> DateReader::seconds(std::string_view text) {
  if (text == last_text_) return last_seconds_;
  const std::vector<double> readings = narrow(text);
  if (std::ranges::adjacent_find(readings, std::not_equal_to()) != readings.end()) {
    throw UnreadableInput(
        fmt::format("the date {} could be '{}' or '{}'; say which with --date-format", quote(text),
                    formats_[0], formats_[1]));
  }
  last_text_ = text;
  last_seconds_ = readings.empty() ? std::nullopt : std::optional(readings[0]);
  return last_seconds_;
}

std::vector<double> DateReader::narrow(std::string_view text) {
  std::vector<double> readings;
  std::vector<std::string> fitting;
  for (const std::string& format : formats_) {
    if (const auto reading = read_date(text, format)) {
      readings.push_back(*reading);
      fitting.push_back(format);
    }
  }
  if (!fitting.empty()) formats_ = std::move(fitting);
  return readings;
}

}  // namespace pairstream::cli
