#pragma once

#include "stream/settings.hpp"

namespace pairstream::cli {

/// Feeds the input to a Pipeline or a Fleet until it ends or a stop signal comes: `run` and
/// `watch`.
///
/// A checkpoint is only written once the scores and events that it covers are, so after any crash
/// a replay may repeat some of them but loses none.
void run_session(const StreamSettings& settings);

}  // namespace pairstream::cli
