#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/stream.hpp"
#include "pipeline/ended_keys.hpp"
#include "pipeline/key_table.hpp"
#include "pipeline/learn/learn_stage.hpp"
#include "pipeline/take/take_stage.hpp"
#include "pipeline/watch/roles.hpp"

namespace pairstream::pipeline {

/// The state that rows change: the stages, in the order in which a row passes them, and the counts.
struct StreamContents {
  TakeStage take;
  LearnStage learn;
  KeyTable keys{};  ///< Each has its own WatchStage.
  StreamCounts counts{};
  Shared<EndedKeys> ended{};
  /// How many rows may wait under an id. It grows as they come, as far as the memory cap allows.
  std::size_t waiting_slots = 0;
  /// There is one if the stream has categories, or has been given single readings.
  std::optional<Shared<Shaper>> shaping{};
  bool primed = false;  ///< It has been given a baseline or a model.
  SharedPool pool{};
};

/// Everything that a Stream holds, without any locking. A pipeline is a fleet of one key.
struct StreamState : StreamContents {
  /// Throws InvalidOptions.
  StreamState(Schema names, const PipelineOptions& chosen,
              const std::optional<FleetOptions>& chosen_fleet);

  [[nodiscard]] std::size_t dimension() const { return schema.columns.size(); }
  /// While the stream has no columns, the stages are built with one unused column.
  [[nodiscard]] std::size_t width() const { return std::max<std::size_t>(dimension(), 1); }
  /// Null if there is none.
  [[nodiscard]] const Shaper* shaper() const { return shaping ? &**shaping : nullptr; }
  /// Makes the shaper if there is none.
  Shaper& shape() {
    if (!shaping) shaping.emplace(Shaper(schema.columns, options.shape));
    return shaping->write();
  }
  [[nodiscard]] std::string_view kind() const { return fleet ? "fleet" : "pipeline"; }
  /// How events name this key: not at all, in a pipeline.
  [[nodiscard]] std::optional<std::string_view> label_of(std::string_view key) const {
    return fleet ? std::optional(key) : std::nullopt;
  }

  /// The largest difference between two devices' clocks that is not treated as an offset.
  [[nodiscard]] double clock_tolerance() const {
    return fleet && fleet->stale_time ? *fleet->stale_time : options.max_wait.value_or(missing);
  }

  // keys.cpp
  /// Null if the key is unknown.
  [[nodiscard]] Key* find(std::string_view key);
  [[nodiscard]] const Key* find(std::string_view key) const;
  /// Throws InvalidInput if the key is unknown.
  [[nodiscard]] const Key& known(std::string_view key) const;
  /// A key that was evicted resumes from its record.
  Key& add(std::string_view key);
  /// Throws as check_room does.
  Key& find_or_add(std::string_view key);
  void drop(std::string_view key);
  void drop_idle(std::uint64_t rows, const Reporter& report);
  /// Raises the stale events, and drops the idle keys, that the options ask for.
  void look_for_silence(const Reporter& report);
  void mark_stale(const std::function<bool(const Key&)>& is_silent, const Reporter& report);
  /// In the order in which they were last seen, which is the same after a resume.
  [[nodiscard]] std::vector<const KeyTable::Entry*> keys_where(
      const std::function<bool(const Key&)>& wanted) const;

  // memory_cap.cpp
  /// The most keys in service.
  [[nodiscard]] std::size_t capacity() const;
  [[nodiscard]] bool has_room(std::size_t count) const;
  /// Throws InvalidInput unless `key` could be added as the `count`th new one.
  void check_room(std::string_view key, std::size_t count) const;
  /// Adds a waiting slot if the message may need one and it fits. Returns whether it may need one.
  bool allow_waiting(const Observation& message);
  /// Call it after a key is added, ends or begins a new life. It may evict other ended keys.
  void keep_within_cap(std::string_view name, Key& key);

  // columns.cpp
  [[nodiscard]] std::optional<ColumnsEvent> change_columns(std::vector<std::string> columns,
                                                           const std::vector<Rename>& renames);
  /// Adds the columns that the shaper has gained. Only a new sensor makes an event.
  [[nodiscard]] std::optional<ColumnsEvent> follow_shaper();

  // summaries.cpp
  [[nodiscard]] KeySummary summarise(std::string_view name, const Key& key) const;
  [[nodiscard]] StreamSummary summary() const;
  [[nodiscard]] std::optional<double> rolling_concordance() const;
  [[nodiscard]] std::vector<KeySummary> top(const TopOptions& wanted) const;

  // stream_state.cpp
  /// These two release each key once it is saved, so that a stream which shares it need not copy
  /// it.
  [[nodiscard]] Bytes save() &&;
  void save(const io::Descriptor& file) &&;
  [[nodiscard]] static StreamState load(ByteView bytes, std::string_view kind, const Loss& own);

  Schema schema;
  PipelineOptions options;
  std::optional<FleetOptions> fleet;

 private:
  void rearrange(ColumnMap map, const ColumnRoles& roles);
  /// At its full size.
  [[nodiscard]] std::size_t key_bytes() const;
  [[nodiscard]] std::size_t waiting_bytes() const;
  KeyRecord forget(std::string_view key);
  /// Rebuilds the stages for these columns. Requires: they have seen no readings.
  void start_with(std::vector<std::string> columns);
  std::optional<ColumnsEvent> set_columns(std::vector<std::string> columns,
                                          const std::vector<Rename>& renames);
  Bytes save_to(state::Archive& archive);
  void persist(state::Archive& archive);
};

/// Throws InvalidOptions unless the names are distinct, and as many as a row may have.
void validate_columns(const std::vector<std::string>& columns);
/// Throws InvalidInput if it is too long.
void check_key(std::string_view key);

}  // namespace pairstream::pipeline
