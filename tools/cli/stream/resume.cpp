#include "stream/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "errors.hpp"
#include "input/name_index.hpp"
#include "input/text.hpp"
#include "output/console.hpp"

namespace pairstream::cli {
namespace {

using Names = std::vector<std::string>;

/// A name may itself hold an equals sign, so each one is tried as the divider.
Rename parse_rename(const std::string& text, const Names& saved, const NameIndex& index) {
  std::optional<Rename> done_before;
  for (auto at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const std::string to = text.substr(at + 1);
    if (const auto from = index.find(text.substr(0, at))) return {saved[*from], to};
    if (const auto found = index.find(to)) done_before = {saved[*found], saved[*found]};
  }
  // A service is restarted with the arguments that it had.
  if (done_before) return *done_before;
  throw InvalidOptions(fmt::format("--rename: {} is not OLD=NEW, with OLD one of {}", quote(text),
                                   quote_all(saved)));
}

std::vector<Rename> parse_renames(const Schema& schema, const StreamSettings& settings) {
  Names saved = schema.columns;
  if (!schema.target.empty()) saved.push_back(schema.target);
  const NameIndex index(saved);
  std::vector<Rename> renames;
  for (const std::string& text : settings.renames) {
    if (const Rename rename = parse_rename(text, saved, index); rename.from != rename.to) {
      renames.push_back(rename);
    }
  }
  return renames;
}

const std::string& renamed(const std::string& name, const std::vector<Rename>& renames) {
  const auto found = std::ranges::find(renames, name, &Rename::from);
  return found == renames.end() ? name : found->to;
}

/// Another program may have put any text in the note.
Names names_in(const nlohmann::json& note, const char* list) {
  Names names;
  if (!note.contains(list)) return names;
  for (const nlohmann::json& name : note[list]) {
    if (name.is_string()) names.push_back(name);
  }
  return names;
}

Names without(Names names, const Names& others) {
  const std::set<std::string_view> unwanted(others.begin(), others.end());
  std::erase_if(names, [&](const std::string& name) { return unwanted.contains(name); });
  return names;
}

}  // namespace

Stream load_stream(ByteView checkpoint, const StreamSettings& settings) {
  Stream stream = Stream::load(checkpoint);
  const auto& fleet = stream.fleet_options();
  if (fleet.has_value() == settings.labels.key.empty()) {
    throw InvalidState(fleet ? "the checkpoint is of a fleet, so it needs --key"
                             : "the checkpoint is of one stream, and was saved without --key");
  }
  require_same(stream.options(), settings.applied_to(stream.options()));
  if (fleet) stream.set_fleet_options(settings.applied_to(*fleet));
  say(fmt::format("resuming {} after row {}", settings.state, stream.counts().rows));
  return stream;
}

ColumnHistory recall_columns(const Stream& stream, const StreamSettings& settings) {
  const auto note = nlohmann::json::parse(stream.schema().note, nullptr, false);
  ColumnHistory history{{}, names_in(note, "left_out"), names_in(note, "undecided")};
  const std::vector<Rename> renames = parse_renames(stream.schema(), settings);
  for (const std::string& name : stream.schema().columns) {
    history.features.push_back(renamed(name, renames));
  }
  return history;
}

std::string column_note(const Features& features) {
  const ColumnHistory history = features.history();
  return nlohmann::json{{"left_out", history.left_out}, {"undecided", history.undecided}}.dump();
}

std::vector<StreamEvent> adopt_columns(Stream& stream, const Schema& input,
                                       const ColumnHistory& saved, const StreamSettings& settings,
                                       bool is_json) {
  const std::vector<Rename> renames = parse_renames(stream.schema(), settings);
  const std::string& target = renamed(stream.schema().target, renames);
  if (!target.empty() && fold(target) != fold(input.target)) {
    throw InvalidState(fmt::format(
        "{}: the checkpoint is for --target {}, not {}; if that is its new name, use --rename",
        settings.state, quote(target), quote(input.target)));
  }
  const Names& wanted = input.columns;
  const Names retired = without(without(saved.features, wanted), saved.undecided);
  Names added = without(without(wanted, saved.features), saved.undecided);
  if (is_json && settings.features.features.empty()) added.clear();
  if (!settings.change_columns && !(retired.empty() && added.empty())) {
    Names differences;
    if (!retired.empty()) differences.push_back("this run lacks " + quote_all(retired));
    if (!added.empty()) differences.push_back("it has never seen " + quote_all(added));
    throw InvalidState(
        fmt::format("{}: the checkpoint is for other columns: {}; use --rename OLD=NEW, --ignore, "
                    "or --change-columns to add and retire sensors",
                    settings.state, fmt::join(differences, ", and ")));
  }
  return stream.change_columns(wanted, renames);
}

}  // namespace pairstream::cli
