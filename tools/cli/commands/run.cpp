#include <optional>
#include <utility>

#include "commands/commands.hpp"
#include "errors.hpp"
#include "live/live_input.hpp"
#include "state_file.hpp"
#include "stream/resume.hpp"
#include "stream/stream_feed.hpp"
#include "stream/summary_text.hpp"

namespace pairstream::cli {
namespace {

/// `watch` is `run` without a model.
class StreamCommand final : public Command {
 public:
  explicit StreamCommand(bool learns) : settings_(learns) {}

  void declare(Arguments& arguments) override { settings_.declare(arguments); }

  void run() override {
    settings_.follow_topics();
    settings_.validate();
    Outlets outlets(settings_);
    std::optional<Stream> saved = resume_state(
        settings_.state, [&](ByteView checkpoint) { return load_stream(checkpoint, settings_); });
    outlets.begin_scores();
    recover(saved, settings_, outlets);
    if (saved) outlets.resume_from(*saved);

    std::optional<RowLoop> loop;
    try {
      loop.emplace(live_input(settings_, outlets), [&] {
        outlets.flush();
        outlets.watch_over(saved ? &*saved : nullptr);
      });
      StreamFeed feed(settings_, *loop, std::move(saved), outlets);
      loop->run(feed);
      for (const std::string& line : summary_lines(feed.stream())) say(line);
    } catch (const OutputBlocked&) {
      if (loop && outlets.keeps_journal()) outlets.journal()->drain();
      throw;
    } catch (const Interrupted&) {
      throw;
    } catch (const Error&) {
      // No row was used, so the user will correct the command and pipe the same rows in again.
      const bool began = loop && loop->tally().has_good_row();
      if (!began && outlets.keeps_journal() && outlets.broker() == nullptr)
        outlets.journal()->restart(0);
      throw;
    }
  }

 private:
  StreamSettings settings_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<StreamCommand>(true); }
std::unique_ptr<Command> watch_command() { return std::make_unique<StreamCommand>(false); }

}  // namespace pairstream::cli
