#pragma once

#include <cstdint>
#include <string_view>

#include "pipeline/take/fingerprint.hpp"
#include "pipeline/take/sequence_filter.hpp"

namespace pairstream::pipeline {

/// The part of replay detection that spans a stream's keys.
///
/// A row that the caller rejects has no sequence number. It is a replay if it follows a replayed
/// row, unless that was the newest row and more rejects follow it now than did before.
class ReplayGuard {
 public:
  explicit ReplayGuard(std::size_t dimension) : fingerprint_(dimension) {}

  /// Requires: the observation has a sequence number, and `filter` is its key's.
  Admission admit(const Observation& observation, std::string_view key, SequenceFilter& filter);
  /// Returns whether a rejected row is a replay. `opening` says that the stream has no row yet.
  bool is_replayed_reject(std::string_view text, bool opening);

  void change_columns(ColumnMap columns) { fingerprint_.change_columns(columns); }
  void persist(state::Archive& archive);

 private:
  Fingerprinter fingerprint_;
  std::uint64_t newest_ = 0;  ///< A hash of the last row taken.
  std::uint64_t rejects_after_newest_ = 0;
  std::uint64_t rejects_to_skip_ = 0;
  std::uint64_t opening_reject_ = 0;  ///< A hash of the stream's first row, if it was rejected.
};

}  // namespace pairstream::pipeline
