#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "array.hpp"
#include "pairstream/checkpoint.hpp"
#include "pairstream/json.hpp"

// Converts single values and lists to and from Python. The common forms are read here directly. All
// others, and so every error, go through pairstream._convert. `name` is for its messages.
namespace pairstream::python {

/// An exiting interpreter ends a daemon thread by a forced unwind, which aborts the process if it
/// passes through a destructor or nanobind. Such a thread blocks here instead, as it does from
/// Python 3.14 on.
[[noreturn]] void await_exit();

/// The function of this name in pairstream._convert.
[[nodiscard]] nb::object converter(const char* function);
/// The named tuple of this name in pairstream.types.
[[nodiscard]] nb::object result_type(const char* name);

/// NaN for None.
[[nodiscard]] double number_of(nb::handle value, const char* name);
/// No values for None.
[[nodiscard]] Array numbers_of(nb::handle values, const char* name);

/// A key, a time or an id, as a str.
[[nodiscard]] nb::object text_of(nb::handle value, const char* name);

/// The same as UTF-8, which may be used without the GIL. Empty for None.
class Text {
 public:
  Text(nb::handle value, const char* name);
  operator std::string_view() const { return view_; }

 private:
  nb::object owner_;
  std::string_view view_;
};

/// The bytes of a str, which keeps them alive.
[[nodiscard]] std::string_view utf8_of(nb::handle text, const char* name);
/// Bytes that are not UTF-8 become U+FFFD, as in the JSON.
[[nodiscard]] nb::str to_str(std::string_view text);

/// An immutable copy, unless the value is bytes already.
[[nodiscard]] nb::bytes bytes_of(nb::handle value);
[[nodiscard]] ByteView view_of(const nb::bytes& bytes);
[[nodiscard]] nb::bytes to_bytes(const Bytes& bytes);

/// Events and summaries are passed as the library's JSON, so every interface has the same fields.
using JsonLines = std::vector<std::string>;
[[nodiscard]] nb::object parse_json(const std::string& text);
[[nodiscard]] nb::object parse_json(const JsonLines& lines);

template <class EventList>
[[nodiscard]] JsonLines to_json_lines(const EventList& events, const Schema& schema) {
  JsonLines lines;
  for (const auto& event : events) lines.push_back(to_json(event, schema));
  return lines;
}

}  // namespace pairstream::python
