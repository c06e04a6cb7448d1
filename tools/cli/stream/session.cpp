#include "stream/session.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "errors.hpp"
#include "row_loop.hpp"
#include "state_file.hpp"
#include "stream/feed.hpp"
#include "stream/resume.hpp"
#include "stream/summary_text.hpp"

namespace pairstream::cli {
namespace {

std::optional<Stream> saved_stream(Outlets& outlets, const StreamSettings& settings) {
  return from_state_file(settings.state, [&]() -> std::optional<Stream> {
    const std::optional<Bytes> checkpoint = outlets.read_state();
    if (!checkpoint) return std::nullopt;
    Stream stream = load_stream(*checkpoint, settings);
    say(fmt::format("resuming {} after row {}", settings.state, stream.counts().rows));
    return stream;
  });
}

void feed_all(Reader& reader, Feed& feed, Outlets& outlets) {
  try {
    for_each_row(reader, feed, feed.tally(), [&] { feed.take(); });
  } catch (const UnreadableInput&) {
    if (feed.tally().has_good_row()) outlets.finish(feed.stream());  // Keep what came before it.
    throw;
  }
  outlets.finish(feed.stream());
}

}  // namespace

void run_session(const StreamSettings& settings) {
  settings.validate();
  Outlets outlets(settings);
  std::optional<Stream> saved = saved_stream(outlets, settings);
  std::optional<ScoreWriter> scores;
  if (settings.learns) scores.emplace(outlets.standard(), settings.labels);

  std::optional<Feed> feed;
  // Stopping the feed's second thread to look at the stream costs a few milliseconds.
  constexpr auto chore_interval = std::chrono::milliseconds(200);
  auto next_chores = Pace::Clock::now();
  Reader reader(settings.input, [&](const Pause& pause) {
    if (feed && (pause.waiting || Pace::Clock::now() >= next_chores)) {
      feed->flush();
      outlets.keep_up(feed->stream());
      feed->tally().show_progress(pause);
      next_chores = Pace::Clock::now() + chore_interval;
    } else if (!feed && pause.waiting) {
      outlets.flush();
      if (saved) outlets.publish_metrics(*saved);
    }
  });
  feed.emplace(settings, reader, std::move(saved), outlets, scores);
  feed_all(reader, *feed, outlets);
  say(feed->tally().summary());
  for (const std::string& line : summary_lines(feed->stream())) say(line);
}

}  // namespace pairstream::cli
