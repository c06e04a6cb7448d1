#pragma once

#include <cstdint>
#include <functional>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "pairstream/detail/box.hpp"
#include "pipeline/answer/key_answers.hpp"
#include "pipeline/learn/late_labels.hpp"
#include "pipeline/learn/monitored_ranker.hpp"
#include "pipeline/shape/holder.hpp"
#include "pipeline/shared.hpp"
#include "pipeline/take/key_record.hpp"
#include "pipeline/watch/watch_stage.hpp"

namespace pairstream::pipeline {

/// A mutex for a copyable class: each copy gets its own mutex.
struct OwnMutex : std::mutex {
  OwnMutex() = default;
  OwnMutex(const OwnMutex& /*other*/) : std::mutex() {}
  OwnMutex& operator=(const OwnMutex& /*other*/) { return *this; }
};

/// How much of a key an error shows.
inline constexpr std::size_t quoted_key_bytes = 100;

/// The part of each stage that belongs to one key, and its latest score and rank.
struct KeyState {
  KeyState(std::size_t dimension, const PipelineOptions& options, const ColumnRoles& roles = {},
           bool pooled = false)
      : holder(dimension, options.shape.hold),
        watch(dimension, options, roles, pooled),
        unlabelled(dimension, options.label_delay),
        answers(options.learning == Learning::none ? 0 : dimension,
                options.history && options.learning != Learning::none) {}

  /// Takes note of a row's status and time. `new_life` follows a failure or a removal.
  void arrive(const Observation& observation, bool new_life) {
    if (new_life || observation.reset_baseline) watch.reset_baseline();
    if (new_life) score = rank = missing;
    if (!observation.time.empty() || !last_time.empty()) last_time = observation.time;
  }

  /// Fills in the slow sensors' last values, and keeps the original row in `fresh`. Does neither if
  /// a Shaper already has.
  void hold(Observation& row, bool new_life) {
    if (new_life) holder.reset();
    if (new_life) answers.begin_life();
    if (row.readings.empty() || !row.fresh.empty()) return;
    row.fresh = row.readings;
    row.readings = holder.update(row.fresh, row.clock);
  }

  /// In the order in which the next row will use it.
  void locate(Footprint& footprint) const {
    footprint.add(&holder, sizeof holder);
    footprint.add(&score, sizeof *this - sizeof holder - sizeof watch);
    answers.recall.locate(footprint);
    footprint.add(answers.readings);
    watch.locate(footprint);
  }

  void persist(state::Archive& archive) {
    archive.field("held", holder);
    archive.field("watch", watch);
    archive.field("unlabelled", unlabelled);
    archive.field("answers", answers);
    archive.field("score", score);
    archive.field("rank", rank);
    archive.field("last_time", last_time);
  }

  shape::Holder holder;
  WatchStage watch;
  double score = missing;
  double rank = missing;
  std::string last_time;
  UnlabelledRows unlabelled;
  KeyAnswers answers;
};

/// The record is guarded, like the table itself, by the stream's entry lock, and the rest by
/// `mutex`.
struct Key : KeyRecord {
  Shared<KeyState> state;
  std::optional<Shared<MonitoredRanker>> model{};  ///< Where each key has its own.
  Footprint footprint{};
  mutable OwnMutex mutex{};
};

/// Keys by name. The entries have their own memory pool: if they were scattered among the keys'
/// monitors, each step of a look-up would miss the cache and the TLB.
class KeyTable {
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Map = std::pmr::unordered_map<std::pmr::string, Key, Hash, std::equal_to<>>;

 public:
  using Entry = Map::value_type;

  Map& operator*() { return pooled_->map; }
  const Map& operator*() const { return pooled_->map; }
  Map* operator->() { return &pooled_->map; }
  const Map* operator->() const { return &pooled_->map; }

 private:
  struct Pooled {
    Pooled() : map(&pool) {}
    Pooled(const Pooled& other) : map(other.map, &pool) {}

    std::pmr::unsynchronized_pool_resource pool;
    Map map;
  };

  detail::Box<Pooled> pooled_{std::in_place};
};

}  // namespace pairstream::pipeline
