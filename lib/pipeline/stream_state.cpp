#include "pipeline/stream_state.hpp"

#include <algorithm>
#include <utility>

#include "fields/stream.hpp"
#include "state/kinds.hpp"

namespace pairstream::pipeline {
namespace {

/// The settings needed to construct a stream, which come first in a checkpoint.
void persist_settings(state::Archive& archive, Schema& schema, PipelineOptions& options,
                      std::optional<FleetOptions>& fleet) {
  archive.field("columns", schema.columns);
  archive.field("target", schema.target);
  archive.field("note", schema.note);
  archive.field("open", schema.open);
  archive.group("options", [&] {
    archive.contents(options);
    if (fleet) archive.contents(*fleet);
  });
}

void persist_key(state::Archive& archive, Key& key) {
  archive.contents(key.state);
  if (key.model) archive.field("model", *key.model);
  key.persist(archive);
}

/// Also takes the categories' own names out of the columns.
StreamContents empty_contents(Schema& schema, const PipelineOptions& options,
                              const std::optional<FleetOptions>& fleet) {
  schema.categories = options.shape.categories;
  schema.open |= !schema.categories.empty();
  if (!schema.open || !schema.columns.empty()) validate_columns(schema.columns);
  options.validate();
  if (fleet) fleet->validate();
  std::optional<Shared<Shaper>> shaping;
  if (options.shape != ShaperOptions{.hold = options.shape.hold, .levels = options.shape.levels}) {
    schema.columns = (*shaping.emplace(Shaper(schema.columns, options.shape))).columns();
  }
  const std::size_t dimension = schema.columns.size();
  return {.take = {dimension, fleet.has_value()},
          .learn = {std::max<std::size_t>(dimension, 1), options, fleet && fleet->model_per_key},
          .shaping = std::move(shaping)};
}

}  // namespace

StreamState::StreamState(Schema names, const PipelineOptions& chosen,
                         const std::optional<FleetOptions>& chosen_fleet)
    : StreamContents(empty_contents(names, chosen, chosen_fleet)),
      schema(std::move(names)),
      options(chosen),
      fleet(chosen_fleet) {
  pool = new_pool(schema, options, fleet);
  if (!fleet) add({});
}

void StreamState::persist(state::Archive& archive) {
  StreamCounts lasting = counts;
  lasting.replayed = 0;  // A stream that was replayed saves the same bytes as one that was not.
  archive.field("counts", archive.loading() ? counts : lasting);
  archive.field("waiting_slots", waiting_slots);
  archive.field("primed", primed);
  archive.field("shaper", shaping, Shared(Shaper()));
  archive.require(
      shaping ? shaper()->columns() == schema.columns && shaper()->options() == options.shape
              : schema.categories.empty(),
      "the shaper must have the stream's columns and options");
  archive.contents(take);
  archive.contents(learn);
  if (pool) archive.field("pool", *pool);

  std::vector<std::string> names;
  for (const auto* entry : keys_where([](const Key&) { return true; })) {
    names.emplace_back(entry->first);
  }
  archive.field("key_names", names);
  archive.require(fleet || names.size() == 1, "a pipeline must have one key");
  archive.group("keys", [&] {
    for (std::size_t i = 0; i < names.size(); ++i) {
      Key* key = find(names[i]);
      archive.item(i, [&] { persist_key(archive, key != nullptr ? *key : add(names[i])); });
      if (!archive.loading()) keys->erase(keys->find(std::string_view(names[i])));
    }
  });
  archive.field("given_way", ended);
  if (!archive.loading()) return;
  for (const auto& [name, key] : *keys) {
    if (key.ended_row != 0) ended.write().add(name, key);
  }
}

Bytes StreamState::save_to(state::Archive& archive) {
  persist_settings(archive, schema, options, fleet);
  persist(archive);
  return archive.seal(kind());
}

Bytes StreamState::save() && {
  state::Archive archive;
  archive.reserve(keys->size() * WatchStage::bytes(width(), options));
  return save_to(archive);
}

void StreamState::save(const io::Descriptor& file) && {
  state::Archive archive(file);
  save_to(archive);
}

StreamState StreamState::load(ByteView bytes, std::string_view kind, const Loss& own) {
  state::Archive archive(bytes, kind);
  Schema schema;
  PipelineOptions options;
  options.ranker.loss = own;
  auto fleet = kind == "fleet" ? std::optional(FleetOptions{}) : std::nullopt;
  return archive.load([&] {
    persist_settings(archive, schema, options, fleet);
    StreamState stream(std::move(schema), options, fleet);
    stream.persist(archive);
    return stream;
  });
}

}  // namespace pairstream::pipeline
