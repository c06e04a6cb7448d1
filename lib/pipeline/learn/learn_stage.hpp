#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "pipeline/key_table.hpp"
#include "pipeline/learn/waiting_room.hpp"

namespace pairstream::pipeline {

/// Adds to a count that rows of other keys may be adding to at the same moment.
inline void bump(std::uint64_t& count, std::uint64_t amount = 1) {
  if (amount != 0) std::atomic_ref(count).fetch_add(amount, std::memory_order_relaxed);
}

/// A snapshot of what the take stage knew about a message, since later rows may change that while
/// the message is processed.
struct Placing {
  double now = missing;  ///< The stream's time, and the message's own by that clock.
  double clock = missing;
  std::size_t waiting_slots = 0;
  bool late = false;      ///< It comes from a life that has ended.
  bool threaded = false;  ///< Other rows may be adding to the counts.
};

/// Scores a row, stores it if its outcome will come later, and trains the model on the rows that
/// the message labels. Scoring and learning are one stage because they share the row's features.
///
/// If the model throws for a row, the stage and the model stay as they were.
class LearnStage {
 public:
  LearnStage(std::size_t dimension, const PipelineOptions& options, bool model_per_key);

  /// The observation's readings are empty if they are not to be used. `key` may be null for a
  /// message that only brings an outcome for an id.
  void pass(const Observation& observation, Key* key, StreamCounts& counts, const Reporter& report,
            const Placing& placing, const AnswerOptions& options, Step& step);

  /// How many rows wait for their outcome under this id.
  [[nodiscard]] std::size_t awaiting(std::string_view key, std::string_view id) const;
  [[nodiscard]] std::size_t pending() const { return waiting_->pending(); }
  /// Whether `pass` may throw.
  [[nodiscard]] bool may_refuse() const { return may_refuse_; }

  /// Unlike shared_model(), this may be called while another thread is learning.
  [[nodiscard]] bool shares_model() const { return model_.has_value(); }
  /// Null if there is no model, or each key has its own.
  [[nodiscard]] const MonitoredRanker* shared_model() const { return model_ ? &**model_ : nullptr; }
  void adopt(MonitoredRanker model);
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

  bool frozen = false;

 private:
  void count_unlearned(const Observation& observation, StreamCounts& counts) const;

  Learning learning_;
  bool delayed_;
  std::optional<double> max_wait_;
  bool may_refuse_ = false;
  std::optional<Shared<MonitoredRanker>> model_;
  Shared<WaitingRoom> waiting_;
};

}  // namespace pairstream::pipeline
