#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fields/stream.hpp"

namespace pairstream {

using JsonValue = nlohmann::ordered_json;

/// Turns any type that has an each_field into JSON.
class JsonWriter {
 public:
  /// `columns` names the sensors.
  explicit JsonWriter(std::span<const std::string> columns = {}) : columns_(columns) {}

  template <class T>
  [[nodiscard]] JsonValue operator()(const T& value) const {
    if constexpr (Listed<const T>) {
      JsonValue object = JsonValue::object();
      each_field(value, [&]<class Member>(const Field& field, const Member& member) {
        if (!field.sparse || !is_empty(member)) object[field.name] = (*this)(member);
      });
      return object;
    } else if constexpr (Worded<T>) {
      return word_of(value);
    } else {
      return value;
    }
  }

  [[nodiscard]] JsonValue operator()(const Loss& loss) const { return loss->name(); }

  template <class T>
  [[nodiscard]] JsonValue operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : JsonValue();
  }

  template <class T>
  [[nodiscard]] JsonValue operator()(const std::vector<T>& values) const {
    JsonValue list = JsonValue::array();
    for (const T& value : values) list.push_back((*this)(value));
    return list;
  }

  [[nodiscard]] JsonValue operator()(const std::vector<std::size_t>& sensors) const {
    JsonValue list = JsonValue::array();
    for (const std::size_t j : sensors) {
      list.push_back(j < columns_.size() ? JsonValue(columns_[j]) : JsonValue());
    }
    return list;
  }

  [[nodiscard]] JsonValue operator()(const std::vector<SensorSummary>& sensors) const {
    JsonValue object = JsonValue::object();
    for (std::size_t j = 0; j < std::min(sensors.size(), columns_.size()); ++j) {
      object[columns_[j]] = (*this)(sensors[j]);
    }
    return object;
  }

  [[nodiscard]] JsonValue operator()(const std::vector<Rename>& renames) const {
    JsonValue object = JsonValue::object();
    for (const auto& [from, to] : renames) object[from] = to;
    return object;
  }

 private:
  template <class T>
  static bool is_empty(const T& value) {
    if constexpr (requires { value.empty(); }) return value.empty();
    if constexpr (requires { value.has_value(); }) return !value.has_value();
    return false;
  }

  std::span<const std::string> columns_;
};

/// One line. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] inline std::string json_line(const JsonValue& value) {
  return value.dump(-1, ' ', false, JsonValue::error_handler_t::replace);
}

}  // namespace pairstream
