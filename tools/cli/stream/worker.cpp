#include "stream/worker.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <utility>

namespace pairstream::cli {

class Worker::Thread : public boost::asio::thread_pool {
 public:
  Thread() : thread_pool(1) {}
};

Worker::Worker() = default;
Worker::~Worker() = default;

std::future<void> Worker::run(std::function<void()> task) {
  if (!thread_) thread_ = std::make_unique<Thread>();
  std::packaged_task<void()> packaged(std::move(task));
  std::future<void> done = packaged.get_future();
  boost::asio::post(*thread_, [packaged = std::move(packaged)]() mutable { packaged(); });
  return done;
}

}  // namespace pairstream::cli
