#include "commands/commands.hpp"
#include "stream/session.hpp"

namespace pairstream::cli {
namespace {

/// `watch` is `run` without a model.
class SessionCommand final : public Command {
 public:
  explicit SessionCommand(bool learns) : settings_(learns) {}

  void declare(Arguments& arguments) override { settings_.declare(arguments); }
  void run() override { run_session(settings_); }

 private:
  StreamSettings settings_;
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<SessionCommand>(true); }
std::unique_ptr<Command> watch_command() { return std::make_unique<SessionCommand>(false); }

}  // namespace pairstream::cli
