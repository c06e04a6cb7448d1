#include <nlohmann/json.hpp>
#include <string>

#include "commands/commands.hpp"
#include "forecast/forecast_state.hpp"
#include "output/output.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/json.hpp"
#include "pairwise/pair_columns.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

nlohmann::ordered_json describe_checkpoint(ByteView checkpoint) {
  using Json = nlohmann::ordered_json;
  const std::string kind = checkpoint_kind(checkpoint);
  const auto summary_of = [&](const std::string& summary) {
    return Json{{"kind", kind}, {"summary", Json::parse(summary)}};
  };
  if (kind == "forecaster") return Json::parse(describe_forecaster(checkpoint));
  if (kind == "pair_model") return Json::parse(describe_pair_model(checkpoint));
  if (kind == "ranker") return summary_of(to_json(Ranker::load(checkpoint).summary()));
  if (kind == "drift_monitor") {
    const DriftMonitor monitor = DriftMonitor::load(checkpoint);
    return summary_of(to_json(monitor.summary(), Schema::numbered(monitor.dimension())));
  }
  if (kind == "convergence_monitor") {
    return summary_of(to_json(ConvergenceMonitor::load(checkpoint).summary()));
  }
  return Json::parse(to_json(Stream::load(checkpoint)));
}

class InspectCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("STATE", "", state_, "A checkpoint, which may be in use").required();
  }

  void run() override {
    Output output = Output::standard();
    output.line(from_state_file(
        state_, [&] { return describe_checkpoint(read_checkpoint(state_)).dump(2); }));
    output.flush();
  }

 private:
  std::string state_;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace pairstream::cli
