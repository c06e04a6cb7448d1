#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitor/drift/context.hpp"
#include "monitor/multiscale/series.hpp"

namespace pairstream::drift {

inline constexpr std::size_t most_features = 3;
using Rules = std::array<multiscale::Strictness, most_features>;

/// From the units of a lane's present regime to those of its first baseline. Size features are
/// squares, so they scale by the square of the gain.
struct Conversion {
  double gain = 1;
  double offset = 0;
};

/// A stretch of one feature that is past its limit, or the nearest to it.
struct Alarm {
  std::size_t feature = 0;
  multiscale::Stretch stretch;
  float excess = 0;
};

/// Tracks the features of each lane (a sensor or a pair) through its regimes: the periods between
/// its changes. The first baseline, called home, is stored while the lane is away from it, so that
/// a return can be detected.
class Regimes {
 public:
  /// How a lane left its first baseline.
  struct Departure {
    std::size_t lane = 0;
    std::size_t feature = 0;
    std::size_t scale = 0;  ///< The scale whose windows can distinguish home from what followed.
    float centre = 0;       ///< The feature's value before the change.
    float reach = 0;        ///< A window farther than this from `centre` has not returned.
    float credit = 0;
    float checked_at = 0;
    std::vector<multiscale::Reference> home;  ///< Of each scale of each feature in turn.
  };

  /// The first feature is a level, and any others are sizes.
  Regimes(std::size_t lanes, std::span<const multiscale::Layout> features);

  [[nodiscard]] multiscale::Windows& operator[](std::size_t f) { return features_[f]; }
  [[nodiscard]] const multiscale::Windows& operator[](std::size_t f) const { return features_[f]; }
  [[nodiscard]] multiscale::Series series(std::size_t lane, std::size_t f) const {
    return {features_[f], lane};
  }
  /// Over the first `scales` scales of each feature.
  [[nodiscard]] Alarm strongest(std::size_t lane, std::size_t scales, const Rules& rules) const;

  /// Records that a feature went from `before` to `after`. Stores the baseline if it was the first.
  void leave(std::size_t lane, std::size_t feature, float before, float after, const Rules& rules);
  /// Learns the present regime again from nothing.
  void restart(std::size_t lane);

  void interrupt(std::size_t lane, std::size_t scales);

  /// Null while the lane is at its first baseline.
  [[nodiscard]] const Departure* departure(std::size_t lane) const;
  [[nodiscard]] std::span<const Departure> departures() const { return departures_; }
  /// The first baseline's references for a feature, one for each scale.
  [[nodiscard]] std::span<const multiscale::Reference> home(const Departure& departure,
                                                            std::size_t feature) const;
  /// Whether a departure has a new window to test.
  [[nodiscard]] bool is_due(const Departure& departure) const;
  /// Tests that window, and returns whether the lane is now back at its first baseline.
  [[nodiscard]] bool weigh_return(std::size_t lane, Conversion conversion);
  /// Whether the first feature's change to `after` returns it to its first baseline.
  [[nodiscard]] bool leads_home(std::size_t lane, float after, Conversion conversion) const;
  /// A size feature takes long to estimate. If one has moved towards its first baseline over the
  /// last `length` values, returns how many more values to wait for a full return; otherwise zero.
  [[nodiscard]] std::uint64_t patience(std::size_t lane, std::uint64_t length,
                                       Conversion conversion) const;
  /// Restores the first baseline. Any remaining difference is then detected as a new change.
  void go_home(std::size_t lane);
  /// Makes the present regime the first baseline.
  void stay(std::size_t lane);

  /// Copies a lane from another Regimes. Requires: lanes are copied in order.
  void inherit(std::size_t lane, const Regimes& old, std::size_t old_lane);

  void persist(state::Archive& archive);

 private:
  [[nodiscard]] std::size_t position(std::size_t lane) const;

  std::size_t lanes_;
  std::vector<multiscale::Windows> features_;
  std::vector<Departure> departures_;  ///< By lane.
};

}  // namespace pairstream::drift
