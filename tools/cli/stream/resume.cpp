#include "stream/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "errors.hpp"
#include "input/name_index.hpp"
#include "input/text.hpp"
#include "output/console.hpp"
#include "pipeline/shape/tags.hpp"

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
  // A service restarts with the same arguments, so a rename that was already made is accepted.
  if (done_before) return *done_before;
  throw InvalidOptions(fmt::format("--rename: {} is not OLD=NEW, with OLD one of {}", quote(text),
                                   quote_all(saved)));
}

std::vector<Rename> parse_renames(const Schema& schema, const StreamSettings& settings) {
  Names saved = schema.columns;
  if (!schema.target.empty()) saved.push_back(schema.target);
  const NameIndex index(saved);
  std::vector<Rename> renames;
  const StateNote note = StateNote::parse(schema.note);
  for (const std::string& text : settings.renames) {
    if (note.is_of_role(text) && !index.find(text.substr(0, text.find('=')))) continue;
    if (const Rename rename = parse_rename(text, saved, index); rename.from != rename.to) {
      renames.push_back(rename);
    }
  }
  return renames;
}

Names without(Names names, const Names& others) {
  const std::set<std::string_view> unwanted(others.begin(), others.end());
  std::erase_if(names, [&](const std::string& name) { return unwanted.contains(name); });
  return names;
}

}  // namespace

Stream load_stream(ByteView checkpoint, StreamSettings& settings) {
  Stream stream = Stream::load(checkpoint);
  StateNote note = StateNote::parse(stream.schema().note);
  const bool timed = note.roles.contains("--time");
  const bool counted_rows = !timed && note.roles.contains("--status");
  if (!stream.schema().target.empty()) note.roles["--target"] = stream.schema().target;
  settings.agree_on_roles(note);
  stream.set_note(note.text());
  if (stream.options().learning == Learning::failures &&
      (settings.labels.time.empty() ? timed : counted_rows)) {
    throw InvalidState(
        fmt::format("the checkpoint's lives were measured {} --time, and must stay so",
                    timed ? "by" : "in rows, without"));
  }
  const auto& fleet = stream.fleet_options();
  if (fleet.has_value() == settings.labels.key.empty()) {
    throw InvalidState(fleet ? "the checkpoint is of a fleet, so it needs --key"
                             : "the checkpoint is of one stream, and was saved without --key");
  }
  if (settings.learns && settings.roles.target.empty() && settings.roles.status.empty()) {
    throw InvalidState("the checkpoint names no outcome, so it needs --target COL or --status COL");
  }
  require_same(stream.options(), settings.applied_to(stream.options()));
  stream.set_answer_options(settings.applied_to(stream.options()).answers);
  if (fleet) stream.set_fleet_options(settings.applied_to(*fleet));
  say(fmt::format("resuming {} after row {}", settings.state, stream.counts().rows));
  return stream;
}

ColumnHistory recall_columns(const Stream& stream, const StreamSettings& settings) {
  const StateNote note = StateNote::parse(stream.schema().note);
  ColumnHistory history{{}, note.left_out, note.undecided, note.text_columns};
  const std::vector<Rename> renames = parse_renames(stream.schema(), settings);
  for (const std::string& name : stream.sensors()) {
    history.features.push_back(shape::renamed(name, renames));
  }
  return history;
}

void note_columns(Stream& stream, ColumnHistory history, StreamSettings settings) {
  StateNote note = StateNote::parse(stream.schema().note);
  note.left_out = std::move(history.left_out);
  note.undecided = std::move(history.undecided);
  note.text_columns = std::move(history.text);
  settings.renames.clear();
  settings.agree_on_roles(note);
  stream.set_note(note.text());
}

std::vector<StreamEvent> adopt_columns(Stream& stream, const Schema& input,
                                       const ColumnHistory& saved, const StreamSettings& settings,
                                       bool is_json) {
  const std::vector<Rename> renames = parse_renames(stream.schema(), settings);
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
  if (wanted.empty() && saved.features.empty()) return {};
  return stream.change_columns(wanted, renames);
}

}  // namespace pairstream::cli
