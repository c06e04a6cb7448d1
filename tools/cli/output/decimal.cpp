#include "output/decimal.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace pairstream::cli {
namespace {

constexpr std::uint64_t eight_zeros = 0x3030'3030'3030'3030;

/// With leading zeros. The number is split into fours, twos and single digits within one word.
void write_eight_digits(char* out, std::uint64_t number) {
  const std::uint64_t fours = (number / 10'000) | ((number % 10'000) << 32U);
  const std::uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | ((fours - 100 * hundreds) << 16U);
  const std::uint64_t tens = ((twos * 103) >> 10U) & 0x000F'000F'000F'000F;
  const std::uint64_t text = eight_zeros | tens | ((twos - 10 * tens) << 8U);
  std::memcpy(out, &text, sizeof text);
}

}  // namespace

// fmt chooses the digits. It lays them out with branches on their number, which the processor
// cannot predict, so the usual case is laid out here with copies of fixed size.
char* write_decimal(char* out, double value) {
  const double size = std::abs(value);
  const bool is_plain_fraction =
      size >= 1e-4 && size < 1e15 && size != static_cast<double>(static_cast<std::int64_t>(size));
  if (!is_plain_fraction) return fmt::format_to(out, FMT_COMPILE("{}"), value);

  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(size);
  constexpr std::uint64_t group = 100'000'000;
  constexpr std::size_t digits = 24;
  std::array<char, 2 * digits> text{};
  write_eight_digits(text.data(), significand / group / group);
  write_eight_digits(&text[8], significand / group % group);
  write_eight_digits(&text[16], significand % group);
  const std::size_t decimals = -exponent;
  std::size_t whole = 1;
  for (std::int64_t limit = 10; size >= static_cast<double>(limit); limit *= 10) ++whole;

  *out = '-';
  out += value < 0 ? 1 : 0;
  std::memcpy(out, &text[digits - decimals - whole], 16);
  out[whole] = '.';
  std::memcpy(out + whole + 1, &text[digits - decimals], digits);
  return out + whole + 1 + decimals;
}

}  // namespace pairstream::cli
