#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "state/archive.hpp"

namespace pairstream::pipeline {

/// The times of one key's rows: all of the latest 32, and ever fewer of the earlier ones.
///
/// Level k holds the latest rows whose index is an odd multiple of 2^k, so each row is kept once.
class TimeLog {
 public:
  /// `count` is the row's number among the key's, from 1. Rows with no time take no memory.
  void add(std::uint64_t count, std::string_view time) {
    if (!time.empty() || !slots_.empty()) store(count, time);
  }
  /// The time of the nearest kept row that is no later than `count`. It is earlier by at most an
  /// eighth of the rows since. `latest` is the count of the last row.
  [[nodiscard]] std::string_view at(std::uint64_t count, std::uint64_t latest) const;
  void persist(state::Archive& archive) { archive.field("slots", slots_); }

 private:
  void store(std::uint64_t count, std::string_view time);

  std::vector<std::string> slots_;  ///< The first row's, and then a ring for each level.
};

}  // namespace pairstream::pipeline
