#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "commands/commands.hpp"
#include "fit/loaded_rows.hpp"
#include "output/console.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::cli {
namespace {

class FitCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    StreamSettings& stream = settings_.stream;
    arguments.option("--state", "F", stream.state, "A new file for the model").required();
    settings_.declare(arguments);
    stream.pipeline.declare(arguments, Topic::monitoring);
    stream.pipeline.declare(arguments, "relearn");
    stream.fleet.declare(arguments, "drop_rows");
    arguments.needs("--key");
    stream.declare_max_memory(arguments);
  }

  void run() override {
    settings_.validate();
    const std::string& path = settings_.stream.state;
    const CheckpointFile file(path);
    if (std::filesystem::exists(path)) {
      throw InvalidState(path + " exists, and fit does not replace it; remove it or name another");
    }
    LoadedRows input(settings_, /*keep_stream=*/true);
    const ExactFit fit = input.fit();
    say(fmt::format("shifted risk {:.6g}", fit.shifted_risk()));
    input.save(file, fit.ranker());
  }

 private:
  FitSettings settings_;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<FitCommand>(); }

}  // namespace pairstream::cli
