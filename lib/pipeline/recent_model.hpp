#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "pairstream/ranker.hpp"

namespace pairstream::pipeline {

/// A recent copy of a fleet's shared model, for readers that find the model itself in use. Without
/// it they would wait for a whole rebuild. It is kept only while readers ask for it.
class RecentModel {
 public:
  /// Null if there is none yet. Any thread may call this.
  [[nodiscard]] std::shared_ptr<const Ranker> get() {
    wanted_.store(true, std::memory_order_relaxed);
    const std::scoped_lock lock(mutex_);
    return copy_;
  }

  /// The thread that holds the model calls this before each row.
  void follow(const Ranker& model) {
    const bool same_columns = std::exchange(dimension_, model.dimension()) == model.dimension();
    if (++rows_ % most_rows_behind != 0 && same_columns) return;
    set(wanted_.exchange(false, std::memory_order_relaxed) ? model.snapshot() : nullptr);
  }

  void clear() { set(nullptr); }

 private:
  static constexpr std::uint64_t most_rows_behind = 256;

  void set(std::shared_ptr<const Ranker> copy) {
    const std::scoped_lock lock(mutex_);
    copy_.swap(copy);
  }

  std::atomic<bool> wanted_ = false;
  std::uint64_t rows_ = 0;
  std::size_t dimension_ = 0;
  std::mutex mutex_;
  std::shared_ptr<const Ranker> copy_;
};

}  // namespace pairstream::pipeline
