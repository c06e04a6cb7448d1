#pragma once

#include <cmath>
#include <cstdint>

#include "models/regress/shape.hpp"
#include "pairstream/rows.hpp"

namespace pairstream::forecasting {

/// Removes glitches from one column of one key, before any model learns from it.
///
/// A reading that jumps much further than the column has lately moved is held back. If the next
/// one returns, it was a glitch and leaves no trace. If not, the column has a new level; and if
/// that is very far away, the jump is taken out of all later readings, so that the models still see
/// one unbroken series.
class GlitchGuard {
 public:
  struct Verdict {
    double clean = missing;  ///< What the models learn. Missing while a reading is held back.
    /// A reading that is held back but may well last, for this row's forecasts alone.
    double tentative = missing;
    /// What to put in the place of the row before, if that was held back.
    double previous = missing;
    bool absurd = false;       ///< Too far off to be counted in any error.
    bool glitch = false;       ///< The reading that was held back was a glitch.
    bool false_start = false;  ///< The opening readings held one, so what they taught is wrong.
  };

  [[nodiscard]] Verdict screen(double reading) {
    const double move = std::abs(reading - last_);
    if (!(move <= peak_) || moves_ < opening_moves || !std::isnan(held_)) {
      return screen_with_care(reading);
    }
    last_ = reading;
    if (move > 0) peak_ *= 1 - peak_fading;
    ++since_jump_;
    return {.clean = cleaned(reading)};
  }

  /// The reading that forecasts start from: the last good one, or one held back that may last.
  [[nodiscard]] double level() const { return follows_ != 0 ? held_ : last_; }

  static void members(GlitchGuard& guard, auto visit) {
    visit("last", guard.last_);
    visit("peak", guard.peak_);
    visit("held", guard.held_);
    visit("new_level", guard.new_level_);
    visit("old_level", guard.old_level_);
    visit("moves", guard.moves_);
    visit("checking_peak", guard.checking_peak_);
    visit("since_jump", guard.since_jump_);
    visit("between_jumps", guard.between_jumps_);
    visit("lasting", guard.lasting_);
    visit("follows", guard.follows_);
  }

 private:
  static constexpr std::uint32_t opening_moves = 16;
  static constexpr double peak_fading = 1.0 / 1024;

  [[nodiscard]] double cleaned(double reading) const {
    return regress::saturated(reading - new_level_ + old_level_);
  }
  [[nodiscard]] Verdict screen_with_care(double reading);
  [[nodiscard]] bool is_jump(double move) const;
  [[nodiscard]] bool is_absurd(double move) const;
  [[nodiscard]] Verdict settle_held(double reading);
  void shift_to(double reading);
  [[nodiscard]] bool take(double reading);

  double last_ = missing;     ///< The latest reading that was taken.
  double peak_ = 0;           ///< The largest move, which fades.
  double checking_peak_ = 0;  ///< Of the opening moves after the first two, which it checks.
  double held_ = missing;
  /// A reading of `new_level_` is shown to the models as `old_level_`.
  double new_level_ = 0;
  double old_level_ = 0;
  std::uint32_t moves_ = 0;  ///< Nonzero moves, up to the end of the opening.
  std::uint32_t since_jump_ = 0;
  std::uint32_t between_jumps_ = 0;
  std::int8_t lasting_ = 0;  ///< Recent jumps that lasted, less those that did not.
  std::uint8_t follows_ = 0;
};

}  // namespace pairstream::forecasting
