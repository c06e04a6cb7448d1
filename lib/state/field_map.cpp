#include "state/field_map.hpp"

#include <cbor.h>

#include <array>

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

/// Takes one item off `rest`. Any other kind, a nested one included, gives nothing.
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

std::optional<FieldMap> read_map(ByteView body) {
  if (body.size() < 2 || body.front() != map_start || body.back() != map_end) return std::nullopt;
  FieldMap fields;
  for (ByteView rest = body.subspan(1, body.size() - 2); !rest.empty();) {
    const std::optional<Value> name = take_value(rest);
    const std::optional<Value> value = take_value(rest);
    if (!name || !value || !std::holds_alternative<std::string_view>(*name)) return std::nullopt;
    fields[std::get<std::string_view>(*name)] = *value;
  }
  return fields;
}

}  // namespace pairstream::state
