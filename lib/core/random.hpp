#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "state/archive.hpp"

namespace pairstream {

/// SplitMix64: one word of state, and the same stream on every platform. Use it with
/// Boost.Random's distributions, since those of `std::` differ between standard libraries.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed) : state_(seed) { state_ = (*this)(); }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

  /// Uniform on 0 to count - 1, for a count below 2^32.
  std::size_t below(std::size_t count) { return (((*this)() >> 32U) * count) >> 32U; }

  void persist(state::Archive& archive) { archive.field("state", state_); }

 private:
  std::uint64_t state_;
};

}  // namespace pairstream
