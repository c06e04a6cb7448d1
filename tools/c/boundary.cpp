#include "boundary.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

namespace pairstream::c {

pairstream_status report_failure(pairstream_error* error) noexcept {
  const auto report = [error](pairstream_status status, const char* text) {
    if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", text);
    return status;
  };
  try {
    throw;
  } catch (const InvalidInput& failure) {
    return report(PAIRSTREAM_INVALID_INPUT, failure.what());
  } catch (const InvalidOptions& failure) {
    return report(PAIRSTREAM_INVALID_OPTIONS, failure.what());
  } catch (const InvalidState& failure) {
    return report(PAIRSTREAM_INVALID_STATE, failure.what());
  } catch (const std::bad_alloc&) {
    return report(PAIRSTREAM_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& failure) {
    return report(PAIRSTREAM_INTERNAL_ERROR, failure.what());
  }
}

void refuse_null(std::string_view name) {
  throw InvalidInput(std::string(name) + " is a null pointer");
}

std::vector<std::string> names_of(const char* const* columns, std::size_t count) {
  std::vector<std::string> names;
  for (const char* name : required_array(columns, count, "columns")) {
    names.emplace_back(&required(name, "a column's name"));
  }
  return names;
}

char* hand_over(ByteView bytes) {
  auto* copy = static_cast<char*>(std::malloc(bytes.size() + 1));
  if (copy == nullptr) throw std::bad_alloc();
  std::memcpy(copy, bytes.data(), bytes.size());
  copy[bytes.size()] = '\0';
  return copy;
}

char* hand_over(std::string_view text) { return hand_over(std::as_bytes(std::span(text))); }

}  // namespace pairstream::c

void pairstream_free(void* text_or_bytes) { std::free(text_or_bytes); }

const char* pairstream_version() { return PAIRSTREAM_VERSION; }
