#pragma once

#include <memory>
#include <string>
#include <vector>

#include "options/arguments.hpp"

namespace pairstream::cli {

// Each is defined in the file of its name, and `watch` beside `run`.
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> score_command();
std::unique_ptr<Command> watch_command();
std::unique_ptr<Command> fit_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> pairs_command();
std::unique_ptr<Command> forecast_command();
std::unique_ptr<Command> simulate_command();
std::unique_ptr<Command> top_command();
std::unique_ptr<Command> inspect_command();

struct CommandEntry {
  std::string name;
  std::string description;
  std::shared_ptr<Command> command;
};

/// In the order of --help.
inline std::vector<CommandEntry> all_commands() {
  return {
      {"run", "Score each row, then learn from it, with all monitors on", run_command()},
      {"score", "Score with a saved model, which stays as it is", score_command()},
      {"watch", "Run the monitors alone, and write their events", watch_command()},
      {"fit", "Find the exact minimiser for a file, and save it", fit_command()},
      {"explain", "List the rows that pull the model most", explain_command()},
      {"pairs", "Learn or score a file of pairs: preferences or similarity", pairs_command()},
      {"forecast", "Predict each column's next value", forecast_command()},
      {"simulate", "Write a generated stream as CSV", simulate_command()},
      {"top", "List a fleet's keys by their latest score", top_command()},
      {"inspect", "Summarise a checkpoint as JSON", inspect_command()},
  };
}

}  // namespace pairstream::cli
