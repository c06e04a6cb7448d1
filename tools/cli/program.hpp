#pragma once

namespace pairstream::cli {

/// Runs the command that the arguments name. Returns 0 if it is done, 1 for bad input or state, and
/// 2 for bad usage.
[[nodiscard]] int run_program(int count, const char* const* arguments);

}  // namespace pairstream::cli
