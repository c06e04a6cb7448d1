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
#include "pipeline/machine.hpp"
#include "pipeline/model.hpp"
#include "pipeline/sequence_filter.hpp"
#include "pipeline/shared.hpp"

namespace pairstream::pipeline {

/// A lock that belongs to a value: the value's copy gets a lock of its own.
struct OwnMutex : std::mutex {
  OwnMutex() = default;
  OwnMutex(const OwnMutex& /*other*/) : std::mutex() {}
};

struct Key {
  // Guarded by `mutex`.
  Shared<Machine> machine;
  std::optional<Shared<Model>> model{};  ///< Where each key has its own.
  Footprint footprint{};
  mutable OwnMutex mutex{};

  // Guarded, like the table itself, by the stream's door.
  std::optional<Shared<SequenceFilter>> sequence{};  ///< From its first numbered row.
  std::uint64_t last_row = 0;
  double last_clock = missing;
  Status status = Status::running;
  bool stale = false;
};

/// Keys by name. The entries have a pool of their own: strewn among the keys' monitors, each step
/// of a look-up would miss the cache and the TLB.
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
