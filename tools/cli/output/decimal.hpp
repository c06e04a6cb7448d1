#pragma once

#include <cstddef>

namespace pairstream::cli {

/// The bytes that `write_decimal` may overwrite, which are more than it keeps.
inline constexpr std::size_t decimal_room = 48;

/// Writes the shortest text that reads back as `value`, exactly as fmt's "{}" does, in about three
/// quarters of its time. Returns the end of the text.
char* write_decimal(char* out, double value);

}  // namespace pairstream::cli
