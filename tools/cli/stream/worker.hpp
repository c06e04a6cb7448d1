#pragma once

#include <functional>
#include <future>
#include <memory>

namespace pairstream::cli {

/// A second thread that runs tasks in order. It starts with the first task.
class Worker {
 public:
  Worker();
  /// Waits for the task that is running, and drops the rest.
  ~Worker();

  [[nodiscard]] std::future<void> run(std::function<void()> task);

 private:
  class Thread;
  std::unique_ptr<Thread> thread_;
};

}  // namespace pairstream::cli
