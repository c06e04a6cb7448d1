#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "monitor/anomaly/conditions.hpp"
#include "monitor/anomaly/options.hpp"
#include "monitor/anomaly/probation.hpp"
#include "monitor/anomaly/scorer.hpp"
#include "pairstream/events.hpp"

namespace pairstream::anomaly {

/// A new key's state while the fleet's Pool scores its rows.
struct Member {
  explicit Member(std::size_t dimension);
  void persist(state::Archive& archive);

  Trace trace;
  Episodes episodes;
  std::vector<double> offsets;  ///< The mean of its first rows, minus the effect of the conditions.
  std::vector<double> offset_rows;
  std::vector<double> last;         ///< Its last readings.
  std::uint64_t last_ordinary = 0;  ///< The age at which it last showed no wear.
  bool worn = false;
  std::vector<double> deviations;  ///< Of the latest row, from the offsets. Not saved.
};

/// A baseline that a fleet's keys share, after subtracting each key's own offsets.
///
/// It scores a key's first 512 rows, and learns mostly from the first 64, in which a machine is
/// least likely to be worn. A key whose noise differs from the others' uses its own baseline
/// instead. If many keys differ, they all do.
class Pool {
 public:
  Pool(std::size_t dimension, const AnomalyOptions& options);

  struct Advice {
    bool serves = false;  ///< The score in the member's trace replaces the key's own.
    bool leaves = false;  ///< The key no longer uses the pool.
  };

  /// Scores a member's row, and learns from it. Appends anomalies and drifts, whose `row` is the
  /// member's age in rows.
  Advice update(Member& member, Row conditions, Row readings, std::vector<Event>& events);
  [[nodiscard]] bool is_of_like_keys() const;
  [[nodiscard]] const Limits& limits() const { return limits_; }
  Precedents& precedents() { return precedents_; }
  void persist(state::Archive& archive);

 private:
  /// Returns whether the row can be scored.
  bool find_deviations(Member& member, Row conditions, Row readings);
  void learn_resolutions(Member& member, Row readings);
  [[nodiscard]] bool is_alike(const Member& member) const;
  /// Returns whether wear has just been detected in the member.
  bool watch_wear(Member& member, double weight);
  [[nodiscard]] DriftEvent describe_wear(const Member& member) const;

  Normal normal_;
  std::vector<double> resolutions_;  ///< Each sensor's smallest step; zero until it has made one.
  Limits limits_;
  std::optional<Conditions> conditions_;
  Precedents precedents_;
  double wear_limit_;
  double wear_rows_ = 0;
  double wear_mean_ = 0;
  double wear_variance_ = 0;
  double alike_ = 0;  ///< Keys found to be alike, minus a multiple of those found to differ.
};

/// Locks the pool for the rest of the row and returns it. It is a callback because most rows never
/// need the lock. Empty if there is no pool.
using PoolAccess = std::function<Pool&()>;

}  // namespace pairstream::anomaly
