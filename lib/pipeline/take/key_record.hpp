#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "fields/shape.hpp"
#include "pairstream/observation.hpp"
#include "pipeline/shared.hpp"
#include "pipeline/take/sequence_filter.hpp"

namespace pairstream::pipeline {

[[nodiscard]] inline bool has_ended(Status status) {
  return status == Status::failed || status == Status::removed;
}

/// What is needed to detect a key's replayed and late rows. Only this is kept of an evicted key.
struct KeyRecord {
  /// Whether a row of this time comes from a life that has ended.
  [[nodiscard]] bool is_late(double clock) const {
    // Times that count from the start of each life, such as cycle numbers, restart with a new life.
    const bool is_age = std::abs(ended_birth) <= ended_clock - ended_birth;
    const bool begins_again = is_age && clock <= ended_birth && has_ended(status);
    return clock <= ended_clock && !std::isnan(ended_birth) && !begins_again;
  }

  void persist(state::Archive& archive) {
    archive.field("sequence", sequence, Shared<SequenceFilter>());
    archive.field("last_row", last_row);
    archive.field("last_clock", last_clock);
    archive.field("clock_offset", clock_offset);
    archive.field("status", status);
    archive.field("stale", stale);
    archive.field("birth", birth);
    archive.field("ended_birth", ended_birth);
    archive.field("ended_clock", ended_clock);
    archive.field("ended_row", ended_row);
  }

  std::optional<Shared<SequenceFilter>> sequence{};  ///< From its first numbered row.
  std::uint64_t last_row = 0;
  double last_clock = missing;  ///< When it was last heard from, by the stream's clock.
  double clock_offset = 0;      ///< The stream's clock minus its own.
  Status status = Status::running;
  bool stale = false;
  // By its own clock: when this life began, and the span of the last one that ended.
  double birth = missing;
  double ended_birth = missing;
  double ended_clock = missing;
  std::uint64_t ended_row = 0;  ///< Zero while it is in service.
};

}  // namespace pairstream::pipeline
