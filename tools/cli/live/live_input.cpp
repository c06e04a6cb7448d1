#include "live/live_input.hpp"

#include <fmt/format.h>

#include <utility>

#include "errors.hpp"
#include "stream/stream_feed.hpp"

namespace pairstream::cli {
namespace {

/// Takes the lines as they are once they have been decoded.
InputOptions decoded(const StreamSettings& settings, InputOptions::Open open) {
  InputOptions options = settings.input;
  options.encoding.clear();
  options.open = std::move(open);
  return options;
}

void replay(Journal::Backlog& backlog, std::optional<Stream>& stream,
            const StreamSettings& settings, Outlets& outlets) {
  RowLoop loop(decoded(settings, [&](const PauseHandler&) { return std::move(backlog.lines); }));
  StreamFeed feed(settings, loop, stream, outlets);
  if (backlog.repeats_first_row) loop.reader().next();
  loop.take_rows(feed);
  feed.flush();
  feed.finish();
  stream = feed.stream();
  say(fmt::format("took {} from the journal, and goes on after row {}",
                  count_of(loop.tally().rows(), "line"), stream->counts().rows));
}

}  // namespace

void recover(std::optional<Stream>& stream, const StreamSettings& settings, Outlets& outlets) {
  Journal* journal = outlets.journal();
  if (journal == nullptr) return;
  const auto with_advice = [&](const Error& error) {
    return fmt::format(
        "{}, among the rows in {}.journal.*; run once with the options of the run "
        "that left them, or delete them",
        error.what(), settings.state);
  };
  try {
    if (auto backlog = journal->backlog(stream ? progress_of(*stream) : 0)) {
      replay(*backlog, stream, settings, outlets);
    }
  } catch (const Interrupted&) {
    say("the journal ends before its first row");
  } catch (const UnreadableInput& error) {
    say(fmt::format("cannot read the journal, which is now {}: {}", journal->set_aside(),
                    error.what()));
  } catch (const InvalidOptions& error) {
    throw InvalidOptions(with_advice(error));
  } catch (const InvalidState& error) {
    throw InvalidState(with_advice(error));
  }
  journal->restart(stream ? progress_of(*stream) : 0);
}

InputOptions live_input(const StreamSettings& settings, Outlets& outlets) {
  if (outlets.broker() == nullptr && !outlets.keeps_journal()) return settings.input;
  return decoded(settings, [&](PauseHandler on_pause) {
    const InputOptions& input = settings.input;
    MqttSession* broker = outlets.broker();
    auto source = broker != nullptr
                      ? broker->lines(std::move(on_pause), settings.labels.time == "arrived")
                      : file_source(input.path, std::move(on_pause));
    if (!input.encoding.empty()) source = utf8_source(std::move(source), input.encoding);
    return outlets.keeps_journal() ? outlets.journal()->record(std::move(source))
                                   : std::move(source);
  });
}

}  // namespace pairstream::cli
