#pragma once

#include <array>
#include <functional>
#include <future>
#include <memory>

#include "stream/row_batch.hpp"

namespace pairstream::cli {

/// Batches that go round: the caller fills one, a second thread works on it, and the caller writes
/// it. Several wait in line, so that the thread with more to do never sleeps. Their order is kept.
class BatchRing {
 public:
  using Stage = std::function<void(RowBatch&)>;

  BatchRing(Stage work, Stage write);
  ~BatchRing();

  [[nodiscard]] RowBatch& filling() { return slots_.at(next_).batch; }
  /// Passes on the batch that was being filled, and writes the oldest to make room for the next.
  void hand_over();
  /// Returns once every row has been written. It starts no thread, so neither does a slow stream.
  void drain();

 private:
  struct Slot {
    RowBatch batch;
    std::future<void> worked;
  };

  class Worker;

  void write(Slot& slot);

  Stage work_;
  Stage write_;
  std::array<Slot, 4> slots_;
  std::size_t next_ = 0;
  std::unique_ptr<Worker> worker_;  // Last, so that it ends before the slots do.
};

}  // namespace pairstream::cli
