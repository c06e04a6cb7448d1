#include <cstdint>

#include "program.hpp"

// As it is loaded, Highway 1.0 spends 3 ms timing the clock for its benchmark helper, which nothing
// here uses. That is half the time that a short command takes. This stands in for its function,
// and is weak so that a static Highway still links.
namespace hwy::platform {
// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::weak]] std::uint64_t TimerResolution() { return 1; }
}  // namespace hwy::platform

int main(int argc, char** argv) { return pairstream::cli::run_program(argc, argv); }
