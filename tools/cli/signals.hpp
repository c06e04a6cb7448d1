#pragma once

namespace pairstream::cli {

/// Turns a closed pipe and a file size limit into write errors, which can be reported.
void ignore_write_signals();

/// From now on SIGINT and SIGTERM only ask for a stop. A second one ends the process at once.
void catch_stop_signals();
[[nodiscard]] bool stop_requested();

}  // namespace pairstream::cli
