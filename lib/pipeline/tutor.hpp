#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "pipeline/machine.hpp"
#include "pipeline/model.hpp"

namespace pairstream::pipeline {

/// Adds to a count that rows of other keys may be adding to at the same moment.
inline void bump(std::uint64_t& count, std::uint64_t amount = 1) {
  if (amount != 0) std::atomic_ref(count).fetch_add(amount, std::memory_order_relaxed);
}

/// What a row waits under in the WaitingRoom.
[[nodiscard]] std::uint64_t waiting_name(std::string_view key, std::string_view id);

/// Brings one message's readings and outcome to a model: it scores the readings, holds them if
/// their outcome is to come later, and teaches whichever rows the message has labelled.
///
/// Each call takes an observation whose readings are empty if they are not to be used.
struct Tutor {
  Model& model;
  StreamCounts& counts;
  const Reporter& report;
  bool frozen;
  bool threaded;  ///< Whether other rows may be adding to the counts.

  [[nodiscard]] RankerStep at_once(const Observation& observation) const;
  [[nodiscard]] RankerStep after_delay(const Observation& observation, DelayLine& line) const;
  [[nodiscard]] RankerStep by_id(const Observation& observation, WaitingRoom& room) const;
  [[nodiscard]] RankerStep by_failure(const Observation& observation, Machine& machine) const;

 private:
  void count(std::uint64_t& total, std::uint64_t amount = 1) const;
  [[nodiscard]] RankerStep score(Row readings) const;
  [[nodiscard]] HeldRow held(const Observation& observation, const RankerStep& step) const;
  void teach(const HeldRow& row, Outcome outcome) const;
};

}  // namespace pairstream::pipeline
