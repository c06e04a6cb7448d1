#include "options/values.hpp"

#include <charconv>
#include <cmath>

#include "input/cells.hpp"
#include "input/text.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::cli {

void parse_value(const std::string& text, std::string& value) {
  if (text.empty()) throw InvalidOptions("the value is empty");
  value = text;
}

void parse_value(const std::string& text, double& value) {
  if (!read_plain_number(text, '.', value) || !std::isfinite(value)) {
    throw InvalidOptions(fmt::format("{} is not a number", quote(text)));
  }
}

std::uint64_t parse_count(const std::string& text) {
  std::uint64_t count = 0;
  const char* last = text.data() + text.size();
  if (const auto [stop, error] = std::from_chars(text.data(), last, count);
      stop == last && error == std::errc{}) {
    return count;
  }
  double value = 0;
  if (!read_plain_number(text, '.', value) || value < 0 || value >= 0x1p64 ||
      value != std::floor(value)) {
    throw InvalidOptions(fmt::format("{} is not a whole number from 0 up", quote(text)));
  }
  return static_cast<std::uint64_t>(value);
}

}  // namespace pairstream::cli
