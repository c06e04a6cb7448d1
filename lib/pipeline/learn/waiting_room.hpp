#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "pairstream/outcome.hpp"
#include "pipeline/learn/held_rows.hpp"

namespace pairstream::pipeline {

/// Rows that wait for an outcome under a name (a hashed key and id), any number to a name, and
/// outcomes that came before their rows. Both are kept in ring buffers, so the oldest is evicted
/// first. A row's `age` is the stream's time when it arrived.
class WaitingRoom {
 public:
  explicit WaitingRoom(std::size_t dimension) : rows_(dimension) {}

  /// For one row and one outcome.
  [[nodiscard]] static std::size_t bytes_per_slot(std::size_t dimension, bool history);

  /// Returns whether the oldest row was evicted. The ring grows only as far as `slots`.
  bool hold(std::uint64_t name, const HeldRow& row, std::size_t slots);
  [[nodiscard]] std::size_t count(std::uint64_t name) const;
  /// Oldest first. They stay valid until the next call of hold().
  [[nodiscard]] std::vector<HeldRow> rows(std::uint64_t name) const;
  void release(std::uint64_t name);
  /// Releases the oldest rows that have waited longer than `patience`. Returns how many.
  std::size_t expire(double now, double patience);

  /// The oldest outcome is evicted once there are `slots` of them.
  void hold_outcome(std::uint64_t name, Outcome outcome, std::size_t slots);
  [[nodiscard]] std::optional<Outcome> outcome(std::uint64_t name) const;
  void release_outcome(std::uint64_t name);

  [[nodiscard]] std::size_t pending() const { return pending_; }
  void change_columns(ColumnMap columns) { rows_.change_columns(columns); }
  void persist(state::Archive& archive);

 private:
  /// The rows under one name, as a list of slots that `following_` links.
  struct Lot {
    std::size_t first;
    std::size_t last;
    std::size_t size = 0;
  };
  struct EarlyOutcome {
    std::uint64_t name = 0;
    double value = missing;  ///< Missing once it has been used.
    std::uint64_t censored = 0;
  };

  void join_lot(std::size_t slot);
  void rebuild_lots();
  /// Shrinks a ring whose older half is empty, so that prompt labels keep it small. Requires: it
  /// has not wrapped round.
  void drop_leading_vacancies();
  /// Releases the oldest row of its lot, which must be in `slot`. Returns false if that is empty.
  bool release_oldest(std::size_t slot);

  HeldRows rows_;
  std::vector<std::uint64_t> names_;
  std::size_t next_ = 0;
  std::vector<EarlyOutcome> early_;
  std::size_t next_early_ = 0;

  // These are derived from the fields above, and are not saved.
  std::size_t pending_ = 0;
  std::size_t vacant_ = 0;  ///< So many slots from `next_` on are known to be empty.
  std::unordered_map<std::uint64_t, Lot> lots_;
  std::vector<std::size_t> following_;
  std::unordered_map<std::uint64_t, std::size_t> early_slots_;
};

}  // namespace pairstream::pipeline
