#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace pairstream {

/// The memory that a key's next row will read first, for prefetching. In a large fleet each block
/// is on its own page and out of the cache, so following the pointers would stall on each in turn.
class Footprint {
 public:
  /// Only the start of a long block is kept: the hardware prefetcher fetches the rest.
  void add(const void* place, std::size_t bytes) {
    if (size_ == places_.size() || bytes == 0) return;
    places_[size_] = place;
    lines_[size_++] = static_cast<std::uint8_t>(std::min((bytes + line - 1) / line, most_lines));
  }

  template <class Values>
  void add(const Values& values) {
    add(values.data(), values.size() * sizeof(*values.data()));
  }

  /// Harmless if the key's state has moved since.
  void prefetch() const {
    for (std::size_t k = 0; k < size_; ++k) {
      for (std::size_t at = 0; at < lines_[k] * line; at += line) {
        __builtin_prefetch(static_cast<const char*>(places_[k]) + at);
      }
    }
  }

 private:
  static constexpr std::size_t line = 64;
  static constexpr std::size_t most_lines = 72;
  static constexpr std::size_t most_places = 22;

  std::array<const void*, most_places> places_{};
  std::array<std::uint8_t, most_places> lines_{};
  std::uint8_t size_ = 0;
};

}  // namespace pairstream
