// Whatever a CSV or JSON Lines file holds, each row is read as finite numbers or refused by name.
// The file's length chooses the options, and how its bytes arrive.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "pairstream/errors.hpp"
#include "stream/field_watch.hpp"
#include "stream/observations.hpp"

namespace {

using namespace pairstream;

/// As a live pipe gives them: a few bytes, and then a wait.
class Trickle final : public cli::Source {
 public:
  explicit Trickle(std::string_view text) : whole_(cli::memory_source(text)) {}

  std::size_t read(std::span<char> buffer) override {
    constexpr std::size_t piece = 37;
    return whole_->read(buffer.first(std::min(buffer.size(), piece)));
  }
  bool ready(std::chrono::milliseconds /*patience*/) override { return false; }

 private:
  std::unique_ptr<cli::Source> whole_;
};

cli::StreamSettings settings_for(std::size_t length) {
  cli::StreamSettings settings(/*with_model=*/true);
  if (length % 2 == 0) settings.labels.time = "1";
  if (length % 8 == 1) settings.roles = {.target = "2", .sequence = "1"};
  if (length % 8 == 3) settings.roles = {.status = "1", .stopped = "2"};
  if (length % 7 == 0) settings.input = {.decimal = ',', .header = length % 4, .missing = {"-1"}};
  if (length % 29 == 0) settings.input.encoding = length % 2 == 0 ? "UTF-16" : "CP1252";
  return settings;
}

void read_all(std::string_view text) {
  const cli::StreamSettings settings = settings_for(text.size());
  cli::Reader reader(
      text.size() % 3 == 0 ? std::make_unique<Trickle>(text) : cli::memory_source(text),
      settings.input);
  cli::Observations input(reader, settings, {}, /*needs_clock=*/true);
  cli::FieldWatch fields(reader, {});
  while (reader.next()) {
    if (!reader.malformed()) {
      input.features().follow();
      std::ignore = fields.update();
    }
    try {
      const Row row = input.read().readings;
      if (!row.empty() && row.size() != input.features().names().size()) std::abort();
      if (std::ranges::any_of(row, [](double x) { return std::isinf(x); })) std::abort();
    } catch (const InvalidInput&) {
      continue;
    }
  }
  std::ignore = input.features().left_out();
  std::ignore = input.features().history();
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
