#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "state/archive.hpp"

// Long lists as one field each, where a field per item would make a fleet slow to save.
namespace pairstream::state {

/// Records that have no padding, and for which any bytes are a value.
template <class T>
  requires std::is_trivially_copyable_v<T>
void packed(Archive& archive, std::string_view name, std::vector<T>& records) {
  const ByteView held = std::as_bytes(std::span(records));
  Bytes bytes(held.begin(), held.end());
  archive.field(name, bytes);
  if (!archive.loading()) return;
  archive.require(bytes.size() % sizeof(T) == 0, "a list must hold whole records");
  records.resize(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(records)).begin());
}

inline void packed(Archive& archive, std::string_view name, std::vector<std::string>& texts) {
  std::string joined;
  std::vector<std::uint64_t> lengths;
  for (const std::string& text : texts) {
    joined += text;
    lengths.push_back(text.size());
  }
  archive.group(name, [&] {
    archive.field("joined", joined);
    archive.field("lengths", lengths);
  });
  if (!archive.loading()) return;
  texts.clear();
  std::string_view rest = joined;
  for (const std::uint64_t length : lengths) {
    archive.require(length <= rest.size(), "a text must lie within its list");
    texts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
}

}  // namespace pairstream::state
