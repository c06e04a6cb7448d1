#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "monitor/drift/channel.hpp"
#include "monitor/drift/context.hpp"
#include "monitor/drift/habit.hpp"

namespace pairstream::drift {

/// The window that is farthest past its limit, or nearest to it.
struct Strongest {
  float excess = 0;
  std::size_t feature = 0;
  std::size_t scale = 0;
};

/// Follows the features of one sensor or pair from its first baseline, through the regimes that
/// changes start, and back.
template <std::size_t Features, std::size_t Scales>
class Tracker {
 public:
  using Rules = std::array<Strictness, Features>;

  /// Takes one block of each feature. `rules()` is seldom needed, and called only then. After
  /// Signal::changed, `start_regime` must be called.
  Signal add(const std::array<double, Features>& values, Pace pace, const Context& context,
             auto rules) {
    pace.on_trust = context.learning || habitual(context);
    bool passed = false;
    windows_.add(values, pace, [&](std::size_t f, std::size_t k) {
      passed = passed || (!context.learning && (*this)[f].passes(k, rules()[f]));
    });
    if (away() && is_due_back() && is_back(rules())) {
      windows_.go_home();
      away_ = 0;
      return Signal::recovered;
    }
    return passed && !may_be_coming_back(rules()) ? Signal::changed : Signal::none;
  }

  /// For a change of about `size` in `feature`.
  void start_regime(std::size_t feature, double size, const Rules& rules, const Context& context) {
    if (!away()) {
      home_scale_ =
          (*this)[feature].scale_that_shows(size / size_doubt, Against::present, rules[feature]);
    }
    windows_.restart(!away());
    away_ = 1;
    credit_ = 0;
    waiting_since_ = 0;
    habit_.strike(context);
  }

  void interrupt() {
    windows_.interrupt();
    waiting_since_ = 0;
  }

  [[nodiscard]] Strongest strongest(const Rules& rules) const {
    Strongest best;
    for (std::size_t f = 0; f < Features; ++f) {
      for (std::size_t k = 0; k < Scales; ++k) {
        const float excess = (*this)[f].excess(Against::present, k, rules[f]);
        if (excess > best.excess) best = {excess, f, k};
      }
    }
    return best;
  }

  [[nodiscard]] Channel<Features, Scales> operator[](std::size_t feature) const {
    return {windows_, feature};
  }
  [[nodiscard]] bool away() const { return away_ != 0; }
  /// Where the first baseline is kept just now.
  [[nodiscard]] Against baseline() const { return away() ? Against::home : Against::present; }
  [[nodiscard]] bool habitual(const Context& context) const {
    return habit_.being_learned(context);
  }
  /// Whether loaded bytes are safe to run.
  [[nodiscard]] bool valid() const { return home_scale_ < Scales; }

 private:
  /// A change is noticed when chance makes it look large, so its size is divided by this.
  static constexpr double size_doubt = 1.3;
  /// As shares of a limit, which is about six standard deviations: a window nearer than two counts
  /// towards a recovery, and about three such windows make one.
  static constexpr float near_home = 0.35F;
  static constexpr float credit_needed = 0.4F;

  [[nodiscard]] std::uint64_t home_window() const { return Stretch{home_scale_}.length(); }

  /// A recovery is looked for twice a window.
  [[nodiscard]] bool is_due_back() const {
    return windows_.blocks >= home_window() && windows_.blocks % (home_window() / 2) == 0;
  }

  /// A CUSUM on how near all the features are to the first baseline.
  bool is_back(const Rules& rules) {
    float farthest = 0;
    for (std::size_t f = 0; f < Features && farthest < 1; ++f) {
      farthest = std::max(farthest, (*this)[f].excess(Against::home, home_scale_, rules[f]));
    }
    credit_ = std::max(0.F, credit_ + (near_home - farthest) / 2);
    return credit_ > credit_needed;
  }

  /// A change towards the first baseline is given time to prove a recovery before it is a drift.
  bool may_be_coming_back(const Rules& rules) {
    if (!away() || !is_homeward(rules)) return false;
    constexpr std::uint64_t patient_windows = 12;
    constexpr std::uint64_t settling_blocks = 32;
    const std::uint64_t patience = patient_windows * home_window() + settling_blocks;
    const std::uint64_t now = windows_.blocks;
    if (waiting_since_ == 0 || now - waiting_since_ > 2 * patience) waiting_since_ = now;
    return now - waiting_since_ < patience;
  }

  /// Judged on the feature in which the present regime lies farthest from the first baseline.
  [[nodiscard]] bool is_homeward(const Rules& rules) const {
    const Stretch window{strongest(rules).scale};
    double farthest = 0;
    bool homeward = false;
    for (std::size_t f = 0; f < Features; ++f) {
      const double home = (*this)[f].centre(Against::home);
      const double was = std::abs((*this)[f].centre(Against::present) - home);
      const double distance = was / (*this)[f].limit(Against::home, home_scale_, rules[f]);
      if (distance < farthest) continue;
      farthest = distance;
      homeward = std::abs((*this)[f].mean_of(window) - home) < was;
    }
    return homeward;
  }

  std::uint64_t away_ = 0;
  std::uint32_t home_scale_ = 0;  ///< Its windows tell the first baseline from what followed.
  float credit_ = 0;
  std::uint64_t waiting_since_ = 0;
  Habit habit_;
  Windows<Features, Scales> windows_;
};

}  // namespace pairstream::drift
