#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace pairstream::drift {

/// The factor by which a new wait may exceed the longest of `seen` earlier waits by chance. Of n
/// waits with an exponential tail, the longest has a surprise of about log n.
[[nodiscard]] inline double chance_stretch(std::uint64_t seen, float surprise) {
  return 1 + surprise / std::log(static_cast<double>(seen) + 1);
}

/// Notices a run, of repeated or of missing readings, far longer than the sensor's earlier ones.
struct Runs {
  /// A constant or empty column never has this many runs.
  static constexpr std::uint64_t fewest = 16;

  std::uint64_t length = 0;
  std::uint64_t count = 0;  ///< Empty ones included.
  std::uint64_t longest = 0;
  bool alarmed = false;

  /// Lengthens the run. Returns true once in a run: when it becomes too long.
  bool extend(std::uint64_t shortest_alarm, float surprise) {
    ++length;
    if (length < shortest_alarm || length <= longest || alarmed || count < fewest) return false;
    alarmed = static_cast<double>(length) >
              chance_stretch(count, surprise) * static_cast<double>(longest + 1);
    return alarmed;
  }

  /// Ends the run, which may be empty.
  void end(bool is_usual) {
    ++count;
    if (is_usual) longest = std::max(longest, length);
    length = 0;
    alarmed = false;
  }

  /// Whether the run is over twice the longest earlier one, and so may become an alarm.
  [[nodiscard]] bool suspicious() const { return count >= fewest && length > 2 * (longest + 2); }
};

}  // namespace pairstream::drift
