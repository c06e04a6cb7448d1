#pragma once

#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "pairstream/checkpoint.hpp"

// The body of a checkpoint: one flat CBOR map. Texts and arrays are borrowed rather than copied,
// since a fleet's can be hundreds of megabytes.
namespace pairstream::state {

using Value = std::variant<std::uint64_t, double, std::string_view, ByteView>;

/// Each of these three appends to `bytes`.
void open_map(Bytes& bytes);
void append_field(Bytes& bytes, std::string_view name, const Value& value);
void close_map(Bytes& bytes);

/// A body's fields, which an upgrade may change before they are read. A field of the wrong type
/// throws InvalidState, and so does one that `take` or `rename` does not find.
class FieldMap {
 public:
  /// Borrows `body`. Throws InvalidState unless it is exactly such a map.
  explicit FieldMap(ByteView body);
  FieldMap(const FieldMap&) = delete;
  FieldMap& operator=(const FieldMap&) = delete;
  ~FieldMap() = default;

  [[nodiscard]] bool contains(std::string_view name) const { return entries_.contains(name); }
  template <class T>
  [[nodiscard]] std::optional<T> read(std::string_view name) {
    const auto found = entries_.find(name);
    if (found == entries_.end()) return std::nullopt;
    found->second.read = true;
    return as<T>(name, found->second.value);
  }
  [[nodiscard]] std::optional<std::string_view> first_unread() const;

  /// Each P, empty or ending in a dot, for which P + `ending` is a field.
  [[nodiscard]] std::vector<std::string> prefixes_of(std::string_view ending) const;
  /// Removes the field.
  Value take(std::string_view name);
  template <class T>
  [[nodiscard]] T take(std::string_view name) {
    return as<T>(name, take(name));
  }
  /// The whole elements of an array.
  template <class T>
  [[nodiscard]] std::vector<T> take_array(std::string_view name) {
    const auto bytes = take<ByteView>(name);
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }
  /// Copies what its arguments borrow.
  void put(std::string_view name, Value value);
  void rename(std::string_view from, std::string_view to);
  /// Replaces the dot-separated components `from`, such as "a.b", in every name that has them.
  void rename_all(std::string_view from, std::string_view to);

 private:
  struct Entry {
    Value value;
    bool read = false;
  };

  [[noreturn]] static void refuse_type(std::string_view name);
  template <class T>
  static T as(std::string_view name, const Value& value) {
    if (!std::holds_alternative<T>(value)) refuse_type(name);
    return std::get<T>(value);
  }
  std::string_view keep(std::string_view text) { return kept_.emplace_back(text); }

  std::unordered_map<std::string_view, Entry> entries_;
  std::deque<std::string> kept_;
};

}  // namespace pairstream::state
