#include "state/field_map.hpp"

#include <cbor.h>
#include <fmt/format.h>

#include <array>
#include <utility>

#include "pairstream/errors.hpp"

namespace pairstream::state {
namespace {

constexpr std::byte map_start{0xbf};  // Of a map whose length is not known until it ends.
constexpr std::byte map_end{0xff};

void append_bytes(Bytes& bytes, ByteView more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

/// A number, or the length that leads a text or an array.
void append_head(Bytes& bytes, auto encode, auto number) {
  std::array<unsigned char, 1 + sizeof(std::uint64_t)> head;
  append_bytes(bytes,
               std::as_bytes(std::span(head).first(encode(number, head.data(), head.size()))));
}

void append_value(Bytes& bytes, std::uint64_t number) {
  append_head(bytes, cbor_encode_uint, number);
}
void append_value(Bytes& bytes, double number) { append_head(bytes, cbor_encode_double, number); }

void append_value(Bytes& bytes, std::string_view text) {
  append_head(bytes, cbor_encode_string_start, text.size());
  append_bytes(bytes, std::as_bytes(std::span(text)));
}

void append_value(Bytes& bytes, ByteView array) {
  append_head(bytes, cbor_encode_bytestring_start, array.size());
  append_bytes(bytes, array);
}

template <class Wide, class Number>
void take_number(void* item, Number number) {
  *static_cast<std::optional<Value>*>(item) = Wide{number};
}

template <class View, class Length>
void take_view(void* item, cbor_data data, Length size) {
  *static_cast<std::optional<Value>*>(item) =
      View(reinterpret_cast<const typename View::value_type*>(data), size);
}

/// Removes and returns the first item of `rest`. Returns nothing for any other type than Value's.
std::optional<Value> take_value(ByteView& rest) {
  cbor_callbacks on = cbor_empty_callbacks;
  on.uint8 = take_number<std::uint64_t>;
  on.uint16 = take_number<std::uint64_t>;
  on.uint32 = take_number<std::uint64_t>;
  on.uint64 = take_number<std::uint64_t>;
  on.float2 = on.float4 = take_number<double>;
  on.float8 = take_number<double>;
  on.string = take_view<std::string_view>;
  on.byte_string = take_view<ByteView>;
  std::optional<Value> item;
  const auto result =
      cbor_stream_decode(reinterpret_cast<cbor_data>(rest.data()), rest.size(), &on, &item);
  if (result.status != CBOR_DECODER_FINISHED) return std::nullopt;
  rest = rest.subspan(result.read);
  return item;
}

}  // namespace

void open_map(Bytes& bytes) { bytes.push_back(map_start); }
void close_map(Bytes& bytes) { bytes.push_back(map_end); }

void append_field(Bytes& bytes, std::string_view name, const Value& value) {
  append_value(bytes, name);
  std::visit([&](auto held) { append_value(bytes, held); }, value);
}

FieldMap::FieldMap(ByteView body) {
  const auto require = [](bool holds) {
    if (!holds) throw InvalidState("the checkpoint is corrupt: its body must be one flat CBOR map");
  };
  require(body.size() >= 2 && body.front() == map_start && body.back() == map_end);
  for (ByteView rest = body.subspan(1, body.size() - 2); !rest.empty();) {
    const Value name = take_value(rest).value_or(Value());
    const std::optional<Value> value = take_value(rest);
    require(value && std::holds_alternative<std::string_view>(name));
    entries_[std::get<std::string_view>(name)] = {value.value_or(Value())};
  }
}

void FieldMap::refuse_type(std::string_view name) {
  throw InvalidState(fmt::format("the checkpoint is corrupt: {} is of the wrong type", name));
}

std::optional<std::string_view> FieldMap::first_unread() const {
  for (const auto& [name, entry] : entries_) {
    if (!entry.read) return name;
  }
  return std::nullopt;
}

std::vector<std::string> FieldMap::prefixes_of(std::string_view ending) const {
  std::vector<std::string> prefixes;
  for (const auto& [name, entry] : entries_) {
    if (!name.ends_with(ending)) continue;
    const std::string_view prefix = name.substr(0, name.size() - ending.size());
    if (prefix.empty() || prefix.ends_with('.')) prefixes.emplace_back(prefix);
  }
  return prefixes;
}

Value FieldMap::take(std::string_view name) {
  if (const auto entry = entries_.extract(name)) return entry.mapped().value;
  throw InvalidState(fmt::format("the checkpoint is corrupt: it lacks the field {}", name));
}

void FieldMap::put(std::string_view name, Value value) {
  if (auto* text = std::get_if<std::string_view>(&value)) *text = keep(*text);
  if (auto* bytes = std::get_if<ByteView>(&value)) {
    *bytes = std::as_bytes(
        std::span(keep({reinterpret_cast<const char*>(bytes->data()), bytes->size()})));
  }
  entries_[keep(name)] = {value};
}

void FieldMap::rename(std::string_view from, std::string_view to) {
  entries_[keep(to)] = {take(from)};
}

void FieldMap::rename_all(std::string_view from, std::string_view to) {
  const std::string parts = fmt::format(".{}.", from);
  std::vector<std::pair<std::string_view, std::string>> renames;
  std::string dotted;
  for (const auto& [name, entry] : entries_) {
    const std::size_t at = dotted.assign(".").append(name).append(".").find(parts);
    if (at == std::string::npos) continue;
    renames.emplace_back(name, std::string(name).replace(at, from.size(), to));
  }
  for (const auto& [old_name, new_name] : renames) rename(old_name, new_name);
}

}  // namespace pairstream::state
