#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "pipeline/recent_model.hpp"
#include "pipeline/stream_state.hpp"

namespace pairstream {

/// Sends each row through the stages of a StreamState, and synchronises the threads that use it.
///
/// Rows are checked and numbered one at a time, under the entry lock. A row is then processed under
/// its key's lock, and under the common lock while it needs the shared model or the waiting rows.
/// Locks are taken in the order of their declaration, a key's before the common one. A pipeline has
/// one writer, so its rows take no locks.
///
/// If the model may throw, as a user's loss can, the row keeps the entry lock throughout, so that
/// its changes can be undone.
class Stream::Impl {
 public:
  using State = pipeline::StreamState;

  explicit Impl(State state) : state_(std::move(state)) {}
  Impl(const Impl& other) : state_(other.copy()) {}
  Impl& operator=(const Impl&) = delete;
  ~Impl() = default;

  Step update(const Observation& observation);
  using RowAt = std::function<Observation(std::size_t)>;
  using TakeStep = std::function<void(std::size_t, Step&&)>;
  /// A batch that has been checked.
  void update(std::size_t rows, const RowAt& row_at, const TakeStep& take_step, bool has_room);
  /// Throws what update() would throw for any of the rows, except for the memory cap. Returns
  /// whether the new keys fit even if no key ends.
  [[nodiscard]] bool check(std::span<const Observation> batch) const;
  std::vector<RowStep> update_tags(std::span<const Reading> readings);
  std::vector<RowStep> finish_rows();
  Step reject(std::string_view text, std::string_view key);
  Labelled label(std::string_view id, Outcome outcome, std::string_view key);
  /// Adds the alarms among these to the counts.
  void count(std::span<const StreamEvent> events);

  /// Calls `use` on the whole state, while no row is under way.
  template <class Use>
  auto whole(const Use& use) {
    const std::scoped_lock entry(entry_);
    const std::scoped_lock idle(busy_);
    recent_model_.clear();
    return use(state_);
  }

  template <class Use>
  [[nodiscard]] auto whole(const Use& use) const {
    const std::scoped_lock entry(entry_);
    const std::scoped_lock idle(busy_);
    return use(state_);
  }

  [[nodiscard]] State copy() const {
    return whole([](const State& state) { return state; });
  }

  /// Calls `use` on the ranker that serves `key`, or on null, without blocking other keys.
  template <class Use>
  auto with_ranker(std::string_view key, const Use& use) const {
    std::shared_ptr<const Ranker> recent;
    // Returns false instead of waiting, if there is a recent copy to use.
    const auto take = [&](std::mutex& mutex, Lock& lock) {
      if (!threaded_) return true;
      lock = Lock(mutex, std::try_to_lock);
      if (lock) return true;
      recent = recent_model_.get();
      if (!recent) lock.lock();
      return !recent;
    };
    Lock entry;
    if (!take(entry_, entry)) return use(recent.get());
    const auto busy = share();
    const pipeline::Key* owner = state_.learn.shares_model() ? nullptr : state_.find(key);
    Lock lock;
    const bool taken = take(owner != nullptr ? owner->mutex : common_, lock);
    const bool has_columns = state_.dimension() > 0;
    entry = {};
    if (!taken) return use(recent.get());
    const auto* model =
        owner != nullptr && owner->model ? &**owner->model : state_.learn.shared_model();
    return use(model != nullptr && has_columns ? &model->serving() : nullptr);
  }

  /// Takes no lock, so use it only for fields that nothing but whole() changes.
  [[nodiscard]] const State& settings() const { return state_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] Lock hold(std::mutex& mutex) const { return threaded_ ? Lock(mutex) : Lock(); }
  [[nodiscard]] std::shared_lock<std::shared_mutex> share() const {
    return threaded_ ? std::shared_lock(busy_) : std::shared_lock<std::shared_mutex>();
  }

  [[noreturn]] static void refuse_in_batch(std::size_t index, const InvalidInput& error);
  /// Releases `entry` once the row has its number. With null, the caller keeps that lock.
  Step pass(const Observation& observation, Lock* entry);
  bool pass_unless_replayed(const Observation& observation, Lock* entry, Step& step);
  Step pass_or_undo(const Observation& observation);
  void watch(pipeline::WatchStage& stage, const Observation& row, const pipeline::Reporter& report,
             Step& step);
  /// The observation, without its readings if it only brings an outcome.
  [[nodiscard]] Observation usable(const Observation& observation) const;
  [[nodiscard]] pipeline::Placing placing(const pipeline::Key* key) const;
  void learn(pipeline::Key* key, const Observation& observation, const pipeline::Reporter& report,
             const pipeline::Placing& placing, Step& step);
  /// Numbers a row that cannot be used.
  Step pass_rejected(std::string_view text, std::string_view key);

  // shaped_rows.cpp. The caller holds the entry lock.
  template <class Change>
  void undo_on_error(bool may_throw, const Change& change);
  void update_or_undo(std::size_t rows, const RowAt& row_at, const TakeStep& take_step);
  void check_words(const Observation& observation, std::string_view earlier_key = {}) const;
  Step update_words(const Observation& observation);
  Step pass_words(const Observation& observation);
  [[nodiscard]] bool may_throw_late(std::span<const Reading> readings) const;
  void pass_reading(const Reading& reading, std::vector<RowStep>& steps);
  void pass_finished_rows(std::vector<RowStep>& steps);
  /// Adds any new columns of the row, and then processes it.
  Step pass_shaped(const ShapedRow& shaped);

  State state_;
  bool threaded_ = state_.fleet.has_value();
  mutable std::mutex entry_;
  mutable std::shared_mutex busy_;  ///< Shared by the rows under way.
  mutable std::mutex common_;
  mutable std::mutex pool_;  ///< Guards the anomaly pool. It is never held with `common_`.
  mutable pipeline::RecentModel recent_model_;
};

}  // namespace pairstream
