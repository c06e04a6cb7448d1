#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "pairstream/checkpoint.hpp"

// The body of a checkpoint: one flat CBOR map. Texts and arrays are borrowed on the way in and out,
// since a fleet's run to hundreds of megabytes.
namespace pairstream::state {

using Value = std::variant<std::uint64_t, double, std::string_view, ByteView>;
using FieldMap = std::unordered_map<std::string_view, Value>;

/// Each of these three appends to `bytes`.
void open_map(Bytes& bytes);
void append_field(Bytes& bytes, std::string_view name, const Value& value);
void close_map(Bytes& bytes);

/// Nothing, unless `body` is exactly such a map.
[[nodiscard]] std::optional<FieldMap> read_map(ByteView body);

}  // namespace pairstream::state
