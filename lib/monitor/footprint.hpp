#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace pairstream {

class ConvergenceMonitor;
class DriftMonitor;

/// The memory that a key's next row will use. In a large fleet none of it is in the cache, and
/// following the pointers to it would wait for each block in turn.
class Footprint {
 public:
  void clear() { size_ = 0; }

  /// Only the start of a long block is kept, since the hardware prefetcher fetches the rest.
  void add(const void* place, std::size_t bytes) {
    if (size_ == places_.size() || bytes == 0) return;
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(place) % line;
    places_[size_] = static_cast<const char*>(place);
    lines_[size_++] =
        static_cast<std::uint8_t>(std::min((offset + bytes + line - 1) / line, most_lines));
  }

  template <class Values>
  void add(const Values& values) {
    add(std::data(values), std::size(values) * sizeof(*std::data(values)));
  }

  /// Harmless if the key's state has moved since.
  void prefetch() const {
    for (std::size_t k = 0; k < size_; ++k) {
      for (std::size_t at = 0; at < lines_[k] * line; at += line)
        __builtin_prefetch(places_[k] + at);
    }
  }

 private:
  static constexpr std::size_t line = 64;
  static constexpr std::size_t most_lines = 48;
  static constexpr std::size_t most_places = 39;

  std::uint8_t size_ = 0;
  std::array<std::uint8_t, most_places> lines_{};
  std::array<const char*, most_places> places_{};
};

void locate(const ConvergenceMonitor& monitor, Footprint& footprint);
void locate(const DriftMonitor& monitor, Footprint& footprint);

}  // namespace pairstream
