#include "pipeline/stream_state.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/fields.hpp"
#include "state/packed.hpp"

namespace pairstream::pipeline {
namespace {

/// What a stream is built from, which a checkpoint gives before all else.
void persist_settings(state::Archive& archive, Schema& schema, PipelineOptions& options,
                      std::optional<FleetOptions>& fleet) {
  state::packed(archive, "columns", schema.columns);
  archive.field("target", schema.target);
  archive.field("note", schema.note);
  archive.group("options", [&] {
    archive.field("learning", options.learning, Learning::none);
    archive.field("ranker", options.ranker);
    const auto field = [&](std::string_view name, auto& value) { archive.field(name, value); };
    visit_options(field, options);
    if (fleet) visit_fleet_options(field, *fleet);
  });
}

void persist_key(state::Archive& archive, Key& key) {
  archive.field("machine", key.machine);
  if (key.model) archive.field("model", *key.model);
  archive.field("sequence", key.sequence, Shared<SequenceFilter>());
  archive.field("last_row", key.last_row);
  archive.field("last_clock", key.last_clock);
  archive.field("status", key.status, Status::removed);
  archive.field("stale", key.stale);
}

Schema validated(Schema schema, const PipelineOptions& options,
                 const std::optional<FleetOptions>& fleet) {
  validate_columns(schema.columns);
  options.validate();
  if (fleet) fleet->validate();
  return schema;
}

}  // namespace

StreamState::StreamState(Schema names, const PipelineOptions& chosen,
                         const std::optional<FleetOptions>& chosen_fleet)
    : schema(validated(std::move(names), chosen, chosen_fleet)),
      options(chosen),
      fleet(chosen_fleet),
      replays(dimension()),
      waiting(WaitingRoom(dimension(), options.max_pending)) {
  if (options.learning != Learning::none) {
    // Built even where each key will have its own, so that options it cannot take are refused now.
    Model first(dimension(), options);
    if (!fleet || !fleet->model_per_key) model.emplace(std::move(first));
  }
  if (!fleet) add({});
}

void StreamState::persist(state::Archive& archive) {
  archive.field("frozen", frozen);
  archive.group("counts", [&] {
    visit_counts(
        [&](std::string_view name, std::uint64_t& count) {
          // Left out, so that a stream which was replayed saves the same bytes as one that was not.
          if (&count != &counts.replayed) archive.field(name, count);
        },
        counts);
  });
  archive.field("last_clock", last_clock);
  archive.field("replays", replays);
  if (model) archive.field("model", *model);
  archive.field("waiting", waiting);

  std::vector<std::string> names;
  for (const auto* entry : keys_where([](const Key&) { return true; })) {
    names.emplace_back(entry->first);
  }
  state::packed(archive, "key_names", names);
  archive.require(fleet || names.size() == 1, "a pipeline must have one key");
  for (std::size_t i = 0; i < names.size(); ++i) {
    Key* key = find(names[i]);
    archive.group("keys." + std::to_string(i),
                  [&] { persist_key(archive, key != nullptr ? *key : add(names[i])); });
  }
}

Bytes StreamState::save() const {
  auto& self = const_cast<StreamState&>(*this);  // It is only read while saving.
  state::Archive archive;
  archive.reserve(keys->size() * Machine::bytes(dimension(), {}));  // The monitors alone.
  persist_settings(archive, self.schema, self.options, self.fleet);
  self.persist(archive);
  return archive.seal(kind());
}

StreamState StreamState::load(ByteView bytes, std::string_view kind, const Loss& own) {
  state::Archive archive(bytes, kind);
  Schema schema;
  PipelineOptions options;
  options.ranker.loss = own;
  auto fleet = kind == "fleet" ? std::optional(FleetOptions{}) : std::nullopt;
  try {
    persist_settings(archive, schema, options, fleet);
    StreamState stream(std::move(schema), options, fleet);
    stream.persist(archive);
    return stream;
  } catch (const InvalidOptions& error) {
    archive.require(false, error.what());
    throw;
  }
}

}  // namespace pairstream::pipeline
