#include "stream/settings.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <utility>

#include "errors.hpp"
#include "output/score_lines.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/pipeline.hpp"

namespace pairstream::cli {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

void declare_roles(Arguments& arguments, StreamSettings& settings) {
  RoleOptions& roles = settings.roles;
  arguments.section("Columns");
  arguments.option("--target", "COL", roles.target,
                   settings.learns ? "The outcome to rank by" : "An outcome, which is left out");
  declare_status(arguments, roles);
  declare_features(arguments, settings.features);
  declare_labels(arguments, settings.labels);
  arguments.option("--sequence", "COL", roles.sequence,
                   "The sender's counter: replays are skipped");
  arguments.option("--reset", "COL", roles.reset, "Set on the first row after an overhaul");
  declare_date_format(arguments, settings.labels);
  settings.pipeline.declare(arguments, Topic::shape);
  declare_tags(arguments, settings.labels);
}

void declare_learning(Arguments& arguments, StreamSettings& settings) {
  settings.pipeline.declare(arguments, Topic::model);
  settings.pipeline.declare(arguments, Topic::learning);
  settings.fleet.declare(arguments, Topic::learning);
  arguments.option("--id", "COL", settings.roles.id, "Names a row whose outcome comes later")
      .needs("--target")
      .excludes("--label-delay")
      .excludes("--tag");
  arguments.at("--label-delay").needs("--target");
  arguments.at("--max-pending").needs("--id");
  arguments.at("--max-wait").needs("--id").needs("--time");
  arguments.at("--model-per-key").needs("--key");
  arguments.section("Columns");
  declare_with(arguments, settings.with);
}

void declare_fleet(Arguments& arguments, StreamSettings& settings) {
  settings.fleet.declare(arguments, Topic::fleet);
  settings.declare_max_memory(arguments);
  for (const char* limit : {"--stale-rows", "--stale-time", "--drop-rows"}) {
    arguments.at(limit).needs("--key");
  }
  arguments.at("--stale-time").needs("--time");
}

void declare_files(Arguments& arguments, StreamSettings& settings) {
  arguments.section("State");
  arguments.option("--state", "F", settings.state, "Resume from F if it exists, and save to it");
  arguments
      .option("--checkpoint-every", "SECONDS", settings.checkpoint_seconds,
              fmt::format("Longest wait for a save (default {})", settings.checkpoint_seconds))
      .needs("--state");
  arguments.flag("--no-journal", settings.no_journal, "Let a crash lose the live rows since a save")
      .needs("--state");
  arguments.flag("--change-columns", settings.change_columns, "Accept added and retired sensors")
      .needs("--state");
  arguments.option("--rename", "OLD=NEW", settings.renames, "A saved column has a new name")
      .needs("--state");
  settings.pipeline.declare(arguments, Topic::monitoring);
  arguments.option("--baseline", "F", settings.baseline,
                   "Known-good rows, to learn as normal first");
  arguments.option("--events", "F", settings.events, "Append the events to F as JSON Lines");
  arguments.option("--scores", "F", settings.scores,
                   settings.learns ? "Append the scores to F, in place of standard output"
                                   : "Append each row's anomaly score to F");
  arguments.option("--silent-after", "SECONDS", settings.silent_seconds,
                   "A key, or the feed, from which nothing arrives for so long is stale");
  arguments.option("--report", "F.html", settings.report, "Write a page of charts");
  arguments.option("--metrics", "[HOST:]PORT", settings.metrics,
                   "Serve Prometheus metrics, on loopback unless HOST is given");
}

bool is_same_file(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  if (first.empty() || second.empty()) return false;
  if (fs::exists(first, unknown)) {
    return fs::is_regular_file(first, unknown) && fs::equivalent(first, second, unknown);
  }
  return fs::absolute(first).lexically_normal() == fs::absolute(second).lexically_normal();
}

/// One mistyped name would otherwise overwrite the data or the model.
void require_distinct_files(const StreamSettings& settings) {
  const std::string& input = settings.input.path;
  const std::array<std::pair<std::string_view, std::string>, 5> files{
      {{"the input", input == "-" ? "/dev/stdin" : input},
       {"--state", settings.state},
       {"--events", settings.events},
       {"--scores", settings.scores},
       {"--report", settings.report}}};
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (!is_same_file(files[i].second, files[j].second)) continue;
      throw InvalidOptions(fmt::format("{} and {} are the same file, {}; give each its own",
                                       files[j].first, files[i].first, files[i].second));
    }
  }
}

}  // namespace

void StreamSettings::declare(Arguments& arguments) {
  declare_roles(arguments, *this);
  declare_input(arguments, input);
  declare_files(arguments, *this);
  if (learns) {
    declare_learning(arguments, *this);
  } else {
    pipeline.declare(arguments, "seed");
  }
  declare_fleet(arguments, *this);
  mqtt.declare(arguments);
  arguments.at("--every").needs_nothing();  // A topic may supply the tag and the time.
}

void StreamSettings::declare_max_memory(Arguments& arguments) {
  arguments
      .option("--max-memory", "MIB", max_memory_mib,
              fmt::format("For keys and waiting rows (default {})",
                          FleetOptions().max_bytes / mebibyte))
      .needs("--key");
}

void StreamSettings::follow_topics() {
  if (mqtt.broker.empty()) return;
  input.format = Format::jsonl;
  input.messages = true;
  input.decimal = input.decimal.value_or('.');
  if (labels.key.empty() && mqtt.has_column("key")) labels.key = "key";
  if (labels.tag.empty() && mqtt.has_column("tag")) labels.tag = "tag";
  if (!labels.tag.empty() && labels.value.empty()) labels.value = "value";
  if (!labels.tag.empty() && labels.time.empty()) labels.time = "arrived";
}

void StreamSettings::validate() const {
  const bool resumes = std::filesystem::exists(state);  // The checkpoint supplies what is left out.
  if (learns && roles.target.empty() && roles.status.empty() && !resumes) {
    throw InvalidOptions("run needs --target COL or --status COL; with neither, use watch");
  }
  if (checkpoint_seconds < 0) throw InvalidOptions("--checkpoint-every must not be negative");
  if (silent_seconds && !(*silent_seconds > 0))
    throw InvalidOptions("--silent-after must be positive");
  if (!resumes && applied_to(PipelineOptions()).shape.every &&
      (labels.tag.empty() || labels.time.empty())) {
    throw InvalidOptions("--every requires --tag and --time");
  }
  if (!resumes) applied_to(PipelineOptions()).validate();
  applied_to(FleetOptions()).validate();
  require_distinct_files(*this);
}

void StreamSettings::agree_on_roles(StateNote& note) {
  std::vector<Role> all = roles_of(labels);
  all.insert(all.end(), {{"--sequence", &roles.sequence},
                         {"--id", &roles.id},
                         {"--reset", &roles.reset},
                         {"--stopped", &roles.stopped},
                         {"--failed", &roles.failed, /*names_column=*/false}});
  // A model learns from one of these two, and naming the other must not bring in both.
  if (!learns || roles.status.empty()) all.push_back({"--target", &roles.target});
  if (!learns || roles.target.empty()) all.push_back({"--status", &roles.status});
  note.agree_on(all, renames);
}

PipelineOptions StreamSettings::applied_to(PipelineOptions options) const {
  options.learning = roles.status.empty() ? Learning::outcomes : Learning::failures;
  if (!learns) options.learning = Learning::none;
  return giving(with, pipeline.applied_to(std::move(options)));
}

FleetOptions StreamSettings::applied_to(FleetOptions options) const {
  if (max_memory_mib) options.max_bytes = std::min(*max_memory_mib, SIZE_MAX / mebibyte) * mebibyte;
  return fleet.applied_to(options);
}

ColumnSettings StreamSettings::columns(const PipelineOptions& options) const {
  const bool has_lives = options.learning == Learning::failures;
  return {.features = features,
          .labels = labels,
          .roles = roles,
          .shape = options.shape,
          .reads_outcomes = learns,
          .needs_clock = has_lives || options.shape.hold > 0 || options.max_wait,
          .wants_clock = learns && options.history,
          .learns_from_order = true,
          .doubts_flags = true};
}

Stream StreamSettings::new_stream(const Schema& schema) const {
  const PipelineOptions options = applied_to(PipelineOptions());
  if (labels.key.empty()) return Pipeline(schema, options);
  return Fleet(schema, options, applied_to(FleetOptions()));
}

}  // namespace pairstream::cli
