#include "input/times.hpp"

#include <date/date.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <tuple>

#include "errors.hpp"
#include "input/cells.hpp"
#include "input/text.hpp"
#include "pairstream/rows.hpp"

namespace pairstream::cli {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Removes and returns the run of characters at the front that pass `test`.
std::string_view take_while(std::string_view& text, bool (*test)(char)) {
  const std::string_view run = text.substr(0, std::ranges::find_if_not(text, test) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

// The time of day is read here, since the date library uses an unset value after a bad "%S".

/// Removes one or two digits, after one of `separators` if there are any. NaN if they are not
/// there.
double take_field(std::string_view& text, std::string_view separators) {
  const std::size_t from = separators.empty() ? 0 : 1;
  if (text.size() <= from || !is_digit(text[from])) return missing;
  if (from > 0 && separators.find(text[0]) == std::string_view::npos) return missing;
  const bool two = text.size() > from + 1 && is_digit(text[from + 1]);
  const int value = two ? 10 * (text[from] - '0') + (text[from + 1] - '0') : text[from] - '0';
  text.remove_prefix(from + (two ? 2 : 1));
  return value;
}

/// "Z", "+05:30", "-0400" or nothing, as seconds ahead of UTC. NaN if it is none of them.
double read_zone(std::string_view text) {
  if (text.empty() || is_one_of(text, "z utc gmt")) return 0;
  const double sign = text[0] == '-' ? -1 : 1;
  const double hours = take_field(text, "+-");
  const double minutes = text.empty() ? 0 : take_field(text, text[0] == ':' ? ":" : "");
  return text.empty() ? sign * 60 * (60 * hours + minutes) : missing;
}

bool is_time_of_day(std::string_view text) {
  return text.substr(0, 3).find(':') != std::string_view::npos;
}

/// As seconds since midnight in UTC. NaN if it is no time of day.
double read_clock_time(std::string_view text) {
  double hours = take_field(text, "");
  const double minutes = take_field(text, ":.");
  double seconds = text.starts_with(':') || text.starts_with('.') ? take_field(text, ":.") : 0;
  if (text.starts_with('.') || text.starts_with(',')) {
    const std::string_view fraction = text.substr(0, text.find_first_not_of("0123456789", 1));
    if (double part = 0; read_plain_number(fraction, text[0], part)) seconds += part;
    text.remove_prefix(fraction.size());
  }
  text = trim(text);
  if (const std::string_view half = text.substr(0, 2); is_one_of(half, "am pm")) {
    hours = std::fmod(hours, 12) + (is_one_of(half, "pm") ? 12 : 0);
    text = trim(text.substr(2));
  }
  if (hours > 24 || minutes > 59 || seconds >= 61) return missing;
  return 60 * (60 * hours + minutes) + seconds - read_zone(text);
}

/// What follows a date.
double read_time_of_day(std::string_view text) {
  if (text.empty()) return 0;
  if (is_digit(text[0])) return missing;
  return read_clock_time(trim(text.substr(text[0] == 'T' || text[0] == ',' ? 1 : 0)));
}

double seconds_at(date::year_month_day midnight) {
  return std::chrono::duration<double>(date::sys_days(midnight).time_since_epoch()).count();
}

struct Day {
  double midnight;
  std::string_view text;
};

/// The date with which `text` begins.
std::optional<Day> read_day(std::string_view text, const std::string& format) {
  constexpr date::year earliest{1000};     // "%Y" would also read the 24 of "24/07/20".
  thread_local std::istringstream stream;  // Building one costs more than the parse.
  stream.clear();
  stream.str(std::string(text));
  date::year_month_day day{};
  if (!date::from_stream(stream, format.c_str(), day) || day.year() < earliest) return std::nullopt;
  return Day{seconds_at(day), stream.eof() ? text : text.substr(0, stream.tellg())};
}

}  // namespace

bool looks_like_time(std::string_view text) {
  constexpr std::string_view months =
      "jan feb mar apr may jun jul aug sep oct nov dec january february march april june july "
      "august september october november december";
  constexpr std::string_view weekdays =
      "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday";
  const bool has_colon = text.find(':') != std::string_view::npos;
  int parts = 0;
  while (!text.empty()) {
    if (is_digit(text[0])) {
      take_while(text, is_digit);
      ++parts;
    } else if (is_letter(text[0])) {
      const std::string_view word = take_while(text, is_letter);
      if (is_one_of(word, months)) {
        ++parts;
      } else if (!is_one_of(word, weekdays) &&
                 (parts == 0 || !is_one_of(word, "t z am pm utc gmt cet cest est edt pst pdt"))) {
        return false;
      }
    } else if (std::string_view(" -/.:+").find(text[0]) != std::string_view::npos ||
               text.starts_with(", ") || (text[0] == ',' && has_colon && parts >= 3)) {
      text.remove_prefix(1);
    } else {
      return false;
    }
  }
  return parts >= (has_colon ? 2 : 3);
}

std::optional<double> compact_seconds(std::string_view text) {
  const bool has_t = text.size() > 8 && text[8] == 'T';
  if (has_t && text.ends_with('Z')) text.remove_suffix(1);
  const std::string_view day = text.substr(0, 8);
  const std::string_view time = text.substr(day.size() + (has_t ? 1 : 0));
  if (day.size() != 8 || (!time.empty() && time.size() != 4 && time.size() != 6) ||
      !std::ranges::all_of(day, is_digit) || !std::ranges::all_of(time, is_digit)) {
    return std::nullopt;
  }
  const auto pair = [](std::string_view digits, std::size_t at) {
    return at < digits.size() ? 10 * (digits[at] - '0') + (digits[at + 1] - '0') : 0;
  };
  const int century = pair(day, 0);
  const auto date = date::year(100 * century + pair(day, 2)) / pair(day, 4) / pair(day, 6);
  if (!date.ok() || (century != 19 && century != 20) || pair(time, 0) > 24 || pair(time, 2) > 59 ||
      pair(time, 4) > 60) {
    return std::nullopt;
  }
  return seconds_at(date) + 60 * (60 * pair(time, 0) + pair(time, 2)) + pair(time, 4);
}

bool could_be_clock(double value) {
  constexpr double first_day = 7'305;  // Since 1970.
  constexpr double last_day = 32'872;
  constexpr double spreadsheet_1970 = 25'569;
  constexpr double day = 86'400;
  const auto is_date = [](double days) { return days >= first_day && days <= last_day; };
  return is_date(value - spreadsheet_1970) ||
         std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9},
                             [&](double ticks) { return is_date(value / (ticks * day)); });
}

void check_date_format(std::string_view format) {
  for (auto at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2)) {
    if (format.substr(at + 1, 1).find_first_of("YymdebBhaAjFD") == 0) continue;
    throw InvalidOptions(fmt::format(
        "{} is not part of a date; give the date's format alone, such as %d/%m/%Y, since the time "
        "of day needs none",
        quote(format.substr(at, 2))));
  }
}

DateReader::DateReader(const std::string& date_format, std::span<const std::string> examples)
    : formats_{"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y",
               "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y",
               "%b %d %Y", "%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y"} {
  if (!date_format.empty()) formats_ = {date_format};
  for (const std::string& example : examples) {
    if (formats_.size() > 1 && !is_time_of_day(example)) narrow(example);
  }
}

std::optional<double> DateReader::seconds(std::string_view text) {
  if (!day_.empty() && text.starts_with(day_)) {
    const double time = read_time_of_day(text.substr(day_.size()));
    if (!std::isnan(time)) return midnight_ + time;
  }
  if (is_time_of_day(text)) return time_of_day(text);
  const std::vector<double> readings = narrow(text);
  if (std::ranges::adjacent_find(readings, std::not_equal_to()) != readings.end()) {
    throw UnreadableInput(
        fmt::format("the date {} could be '{}' or '{}'; say which with --date-format", quote(text),
                    formats_[0], formats_[1]));
  }
  return readings.empty() ? compact_seconds(text) : readings[0];
}

std::optional<double> DateReader::time_of_day(std::string_view text) {
  constexpr double day = 86400;
  double time = read_clock_time(text);
  // In a column of dates, a time of day alone is an error.
  if (std::isnan(time) || !day_.empty()) return std::nullopt;
  time += day * std::round((last_time_of_day_.value_or(time) - time) / day);
  last_time_of_day_ = time;
  return time;
}

std::vector<double> DateReader::narrow(std::string_view text) {
  std::vector<double> readings;
  std::vector<std::string> fitting;
  for (const std::string& format : formats_) {
    const std::optional<Day> day = read_day(text, format);
    if (!day) continue;
    const double time = read_time_of_day(text.substr(day->text.size()));
    if (std::isnan(time)) continue;
    readings.push_back(day->midnight + time);
    fitting.push_back(format);
    if (formats_.size() == 1) std::tie(day_, midnight_) = std::pair(day->text, day->midnight);
  }
  if (!fitting.empty()) formats_ = std::move(fitting);
  return readings;
}

}  // namespace pairstream::cli
