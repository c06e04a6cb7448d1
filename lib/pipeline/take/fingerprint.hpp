#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pairstream/observation.hpp"
#include "state/archive.hpp"

namespace pairstream::pipeline {

/// Hashes that are the same on every platform, since checkpoints hold them. Not cryptographic.
[[nodiscard]] std::uint64_t hash_word(std::uint64_t word, std::uint64_t seed);
[[nodiscard]] std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0);

/// A hash of a row's content. The columns are split into three lanes that are hashed separately, so
/// that a row is still recognised by two of them after a sensor has been retired.
struct Fingerprint {
  std::array<std::uint32_t, 3> lanes{};  ///< Zero where a lane is no longer in use.

  [[nodiscard]] bool matches(const Fingerprint& earlier) const;
};

class Fingerprinter {
 public:
  explicit Fingerprinter(std::size_t dimension);

  [[nodiscard]] Fingerprint operator()(const Observation& observation) const;
  /// An added sensor joins no lane, so rows from before it keep their fingerprints.
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  std::vector<std::uint8_t> lane_of_;
};

}  // namespace pairstream::pipeline
