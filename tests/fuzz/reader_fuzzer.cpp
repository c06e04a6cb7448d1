// Whatever a CSV or JSON Lines file holds, each row is read as finite numbers or refused by name.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "input/features.hpp"
#include "input/times.hpp"
#include "pairstream/errors.hpp"

namespace {

using namespace pairstream;

void read_all(std::string_view text) {
  cli::Reader reader(cli::memory_source(text), {});
  cli::Features features(reader, {});
  cli::DateReader dates("", {});
  while (reader.next()) {
    try {
      features.follow();
      const Row row = features.read();
      if (row.size() != features.names().size()) std::abort();
      if (std::ranges::any_of(row, [](double x) { return std::isinf(x); })) std::abort();
      std::ignore = dates.seconds(reader.text(0));
    } catch (const InvalidInput&) {
      continue;
    }
  }
  std::ignore = features.left_out();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    read_all({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
