#include "stream/batch_ring.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <utility>

namespace pairstream::cli {

class BatchRing::Worker : public boost::asio::thread_pool {
 public:
  Worker() : thread_pool(1) {}
};

BatchRing::BatchRing(Stage work, Stage write) : work_(std::move(work)), write_(std::move(write)) {}

BatchRing::~BatchRing() = default;

void BatchRing::hand_over() {
  if (!worker_) worker_ = std::make_unique<Worker>();
  Slot& slot = slots_.at(next_);
  std::packaged_task<void()> task([this, &slot] { work_(slot.batch); });
  slot.worked = task.get_future();
  boost::asio::post(*worker_, [task = std::move(task)]() mutable { task(); });
  next_ = (next_ + 1) % slots_.size();
  write(slots_.at(next_));
}

void BatchRing::drain() {
  for (std::size_t i = 1; i < slots_.size(); ++i) write(slots_.at((next_ + i) % slots_.size()));
  work_(filling());
  write(slots_.at(next_));
}

void BatchRing::write(Slot& slot) {
  if (slot.worked.valid()) slot.worked.get();
  write_(slot.batch);
  slot.batch.clear();
}

}  // namespace pairstream::cli
