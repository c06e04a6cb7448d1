#include <nlohmann/json.hpp>
#include <string>

#include "commands/commands.hpp"
#include "model_note.hpp"
#include "output/output.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/json.hpp"
#include "pairstream/pair_model.hpp"
#include "state_file.hpp"

namespace pairstream::cli {
namespace {

using Description = nlohmann::ordered_json;

Description number_or_null(std::optional<double> value) {
  return value ? Description(*value) : Description();
}

Description forecast_options_json(const ForecasterOptions& options) {
  const RegressorOptions& model = options.regressor;
  return {{"lags", options.lags},
          {"horizon", options.horizon},
          {"coverage", options.coverage},
          {"max_step", number_or_null(options.max_step)},
          {"budget", model.budget},
          {"gamma", number_or_null(model.gamma)},
          {"regularization", number_or_null(model.regularization)},
          {"half_life", number_or_null(model.half_life)},
          {"loss", name(model.loss)},
          {"seed", model.seed}};
}

Description forecast_summary_json(const ForecasterSummary& summary,
                                  const std::vector<std::string>& names) {
  auto columns = Description::array();
  for (std::size_t j = 0; j < names.size(); ++j) {
    const ColumnAccuracy& column = summary.columns[j];
    columns.push_back({{"name", names[j]},
                       {"forecasts", column.forecasts},
                       {"error", column.error},
                       {"naive_error", column.naive_error},
                       {"coverage", number_or_null(column.coverage)}});
  }
  const RegressorSummary& model = summary.regressor;
  return {{"rows", summary.rows},
          {"gaps", summary.gaps},
          {"keys", summary.keys},
          {"error_ratio", number_or_null(summary.error_ratio)},
          {"coverage", number_or_null(summary.coverage)},
          {"columns", columns},
          {"regressor",
           {{"learned", model.learned},
            {"support", model.support},
            {"rebuilds", model.rebuilds},
            {"gamma", model.gamma},
            {"regularization", model.regularization}}}};
}

Description describe(const Forecaster& forecaster) {
  std::vector<std::string> names =
      ModelNote::parse(forecaster.note(), forecaster.dimension()).columns;
  if (names.empty()) names = Schema::numbered(forecaster.dimension()).columns;
  return {{"kind", "forecaster"},
          {"columns", names},
          {"options", forecast_options_json(forecaster.options())},
          {"summary", forecast_summary_json(forecaster.summary(), names)}};
}

Description describe(const PairModel& model) {
  const ModelNote note = ModelNote::parse(model.note(), 2 * model.dimension());
  return {{"kind", "pair_model"},
          {"form", name(model.options().form)},
          {"loss", shared_options(model.options()).loss->name()},
          {"dimension", model.dimension()},
          {"columns", note.columns},
          {"rows", note.rows},
          {"summary", Description::parse(to_json(model.summary()))}};
}

Description describe_checkpoint(ByteView checkpoint) {
  const std::string kind = checkpoint_kind(checkpoint);
  const auto summary_of = [&](const std::string& summary) {
    return Description{{"kind", kind}, {"summary", Description::parse(summary)}};
  };
  if (kind == "forecaster") return describe(Forecaster::load(checkpoint));
  if (kind == "pair_model") return describe(PairModel::load(checkpoint));
  if (kind == "ranker") return summary_of(to_json(Ranker::load(checkpoint).summary()));
  if (kind == "drift_monitor") {
    const DriftMonitor monitor = DriftMonitor::load(checkpoint);
    return summary_of(to_json(monitor.summary(), Schema::numbered(monitor.dimension())));
  }
  if (kind == "convergence_monitor") {
    return summary_of(to_json(ConvergenceMonitor::load(checkpoint).summary()));
  }
  return Description::parse(to_json(Stream::load(checkpoint)));
}

class InspectCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("STATE", "", state_, "A checkpoint, which may be in use").required();
  }

  void run() override {
    Output output = Output::standard();
    output.line(load_state(state_, describe_checkpoint)
                    .dump(2, ' ', false, Description::error_handler_t::replace));
    output.flush();
  }

 private:
  std::string state_;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace pairstream::cli
