#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "columns.hpp"

namespace pairstream::python {

/// Releases the GIL for its lifetime.
class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      await_exit();
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

/// A library object as Python holds it: with its columns, and a lock that makes it thread-safe. A
/// call on one row keeps the GIL, and a batch releases it.
///
/// To avoid deadlock, nothing waits for the lock while it has the GIL, and no `use` may call into
/// Python.
template <class T>
class Held {
 public:
  /// `Derived` is T, or a Pipeline or a Fleet where T is Stream.
  template <class Derived>
  Held(Derived value, Columns input_columns, Columns output_columns = {})
      : columns(std::move(input_columns)),
        outputs(std::move(output_columns)),
        value_(std::make_shared<Derived>(std::move(value))) {}

  template <class Use>
  [[nodiscard]] auto read(const Use& use) const {
    const auto lock = acquire<std::shared_lock>();
    return use(std::as_const(*value_));
  }

  template <class Use>
  auto write(const Use& use) {
    const auto lock = acquire<std::unique_lock>();
    return use(*value_);
  }

  template <class Use>
  [[nodiscard]] auto read_batch(const Use& use) const {
    const ReleasedGil released;
    const std::shared_lock lock(*mutex_);
    return use(std::as_const(*value_));
  }

  template <class Use>
  auto write_batch(const Use& use) {
    const ReleasedGil released;
    const std::unique_lock lock(*mutex_);
    return use(*value_);
  }

  /// A change under the shared lock, for an object that is itself thread-safe, such as a fleet.
  template <class Use>
  auto share(const Use& use) {
    return read([&](const T& /*value*/) { return use(*value_); });
  }

  template <class Use>
  auto share_batch(const Use& use) {
    return read_batch([&](const T& /*value*/) { return use(*value_); });
  }

  // The GIL guards these.
  Columns columns;
  Columns outputs;

 private:
  template <template <class> class Lock>
  [[nodiscard]] Lock<std::shared_mutex> acquire() const {
    Lock<std::shared_mutex> lock(*mutex_, std::try_to_lock);
    if (!lock) {
      const ReleasedGil released;
      lock.lock();
    }
    return lock;
  }

  std::shared_ptr<T> value_;
  std::unique_ptr<std::shared_mutex> mutex_ = std::make_unique<std::shared_mutex>();
};

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

/// A new array of `size` values, which `fill(object, values)` writes without the GIL.
template <class T, class Fill>
Floats read_into(const Held<T>& held, std::size_t size, const Fill& fill) {
  const Array result({size});
  held.read_batch([&](const T& object) { fill(object, result.values()); });
  return result.object();
}

template <class T, class Fill>
Floats write_into(Held<T>& held, std::size_t size, const Fill& fill) {
  const Array result({size});
  held.write_batch([&](T& object) { fill(object, result.values()); });
  return result.object();
}

}  // namespace pairstream::python
