#pragma once

#include "errors.hpp"
#include "input/reader.hpp"
#include "output/console.hpp"
#include "output/output.hpp"

// The loop of a command that answers each row as it arrives.
namespace pairstream::cli {

/// For the Reader: output is flushed whenever the input runs dry, and not for each row.
[[nodiscard]] inline PauseHandler flush_and_show_progress(Output& output, Tally& tally) {
  return [&output, &tally](const Pause& pause) {
    if (pause.waiting) output.flush();
    tally.show_progress(pause);
  };
}

/// Counts each row and calls `take()`, until the input ends or a stop signal comes; then flushes.
/// Throws UnreadableInput if all the rows were bad.
template <class Flushable, class Take>
void for_each_row(Reader& reader, Flushable& output, Tally& tally, Take take) {
  try {
    while (reader.next()) {
      tally.count_row();
      take();
    }
  } catch (const Interrupted&) {
    say("stopping, as asked by a signal");
  } catch (const UnreadableInput&) {
    output.flush();
    throw;
  }
  output.flush();
  if (tally.rows() > 0 && !tally.has_good_row()) {
    throw UnreadableInput("none of the rows could be used");
  }
}

}  // namespace pairstream::cli
