#include <string>

#include "commands/commands.hpp"
#include "output/output.hpp"
#include "pairstream/json.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

void write_key(Output& output, const KeySummary& key) {
  output.text(key.key).number(key.score.value_or(missing)).number(key.rank.value_or(missing));
  output.count(key.last_row).text(key.last_time).text(key.ready ? "true" : "false");
  output.number(key.baseline_distance.value_or(missing)).count(key.drifts);
  output.text(key.stale && key.status == Status::running ? "stale" : name(key.status));
  output.end_row();
}

class TopCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("STATE", "", state_, "A fleet's checkpoint, which may be in use").required();
    arguments.flag("--lowest", options_.lowest, "Lowest score first");
    arguments.option("--top", "N", options_.count, "List only the first N");
    arguments.flag("--ended", options_.ended, "Also list machines that failed or were removed");
  }

  void run() override {
    const Stream fleet = load_state(state_, [](ByteView checkpoint) {
      Stream stream = Stream::load(checkpoint);
      if (!stream.fleet_options()) throw InvalidState("it has no keys: it was saved without --key");
      return stream;
    });
    Output output = Output::standard();
    output.line("key,score,rank,last_row,last_time,ready,baseline_distance,drifts,status");
    for (const KeySummary& key : fleet.top(options_)) write_key(output, key);
    output.flush();
  }

 private:
  std::string state_;
  TopOptions options_;
};

}  // namespace

std::unique_ptr<Command> top_command() { return std::make_unique<TopCommand>(); }

}  // namespace pairstream::cli
