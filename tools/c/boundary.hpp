#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pairstream/errors.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/pairstream.h"
#include "pairstream/pipeline.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C header names it.
struct pairstream_stream {
  std::variant<pairstream::Pipeline, pairstream::Fleet> held;
};

// What crosses between C and C++: errors, pointers, texts and owned memory.
namespace pairstream::c {

/// The status of the exception that is being handled, whose text goes to `error`.
pairstream_status report_failure(pairstream_error* error) noexcept;

/// Runs `call`, and lets no exception out.
template <class Call>
pairstream_status guarded(pairstream_error* error, const Call& call) noexcept {
  try {
    call();
    return PAIRSTREAM_OK;
  } catch (...) {
    return report_failure(error);
  }
}

[[noreturn]] void refuse_null(std::string_view name);

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

/// Clears a result first, so that the caller may free it whatever the status.
template <class T>
T& cleared(T* pointer, std::string_view name) {
  return required(pointer, name) = T{};
}

template <class T>
std::span<T> required_array(T* values, std::size_t size, std::string_view name) {
  if (values == nullptr && size > 0) refuse_null(name);
  return {values, size};
}

template <class T>
std::span<T> optional_array(T* values, std::size_t size) {
  return {values, values == nullptr ? 0 : size};
}

inline Stream& stream_of(pairstream_stream* handle) {
  return std::visit([](Stream& held) -> Stream& { return held; }, required(handle, "stream").held);
}

inline const Stream& stream_of(const pairstream_stream* handle) {
  return stream_of(const_cast<pairstream_stream*>(handle));
}

inline std::string_view text_of(const char* text) { return text == nullptr ? "" : text; }

[[nodiscard]] std::vector<std::string> names_of(const char* const* columns, std::size_t count);

/// The member of a C++ enum that has this number in the C header.
template <class Enum>
Enum choice(std::int32_t number, Enum last, std::string_view name) {
  if (number >= 0 && number <= static_cast<std::int32_t>(last)) return static_cast<Enum>(number);
  throw InvalidInput(std::string(name) + " is " + std::to_string(number) +
                     "; use one of its values in pairstream.h");
}

/// A copy that the caller releases with pairstream_free(), followed by a zero byte.
[[nodiscard]] char* hand_over(ByteView bytes);
[[nodiscard]] char* hand_over(std::string_view text);

}  // namespace pairstream::c
