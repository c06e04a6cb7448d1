#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <future>
#include <utility>

#include "stream/worker.hpp"

namespace pairstream::cli {

/// A few batches that are used in turn: the caller fills one, a second thread works on it, and the
/// caller then writes it out and clears it. Several may wait, so that the busier thread never
/// sleeps. Their order is kept.
template <class Batch>
class BatchRing {
 public:
  using Stage = std::function<void(Batch&)>;

  BatchRing(Stage work, Stage write) : work_(std::move(work)), write_(std::move(write)) {}

  [[nodiscard]] Batch& filling() { return slots_[next_].batch; }

  /// Passes on the batch that was being filled, and writes the oldest to make room for the next.
  void hand_over() {
    slots_[next_].worked = worker_.run([this, &batch = filling()] { work_(batch); });
    next_ = (next_ + 1) % slots_.size();
    write(slots_[next_]);
  }

  /// Returns once every row has been written. It works on the last batch itself, so input that
  /// never fills a batch starts no thread.
  void drain() {
    for (std::size_t i = 1; i < slots_.size(); ++i) write(slots_[(next_ + i) % slots_.size()]);
    work_(filling());
    write(slots_[next_]);
  }

 private:
  /// Aligned, so that the two threads do not write to one cache line.
  struct alignas(64) Slot {
    Batch batch;
    std::future<void> worked;
  };

  void write(Slot& slot) {
    if (slot.worked.valid()) slot.worked.get();
    write_(slot.batch);
    slot.batch.clear();
  }

  std::array<Slot, 4> slots_;
  Stage work_;
  Stage write_;
  std::size_t next_ = 0;
  Worker worker_;  // Last, so that its thread ends before the slots are destroyed.
};

}  // namespace pairstream::cli
