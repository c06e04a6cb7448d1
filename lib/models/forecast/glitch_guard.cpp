#include "models/forecast/glitch_guard.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pairstream::forecasting {
namespace {

// Sizes of a move, in units of the largest recent one. A jump is held back for a row. A shift is
// also subtracted from later readings, if it lasts. An absurd move is not even used for that row's
// forecasts.
constexpr double jump_peaks = 2;
constexpr double shift_peaks = 100;
constexpr double absurd_peaks = 1000;

/// A glitch among the first two readings makes up to this many moves.
constexpr std::uint32_t unchecked_moves = 2;
constexpr int jumps_remembered = 3;

}  // namespace

bool GlitchGuard::is_absurd(double move) const {
  // A column that has never moved has no scale, so only a huge number counts as absurd.
  constexpr double beyond_any_scale = 1e15;
  return move > (peak_ > 0 ? absurd_peaks * peak_ : beyond_any_scale * (1 + std::abs(last_)));
}

bool GlitchGuard::is_jump(double move) const {
  // The threshold is higher while few moves have been seen. If none has, a move is a jump only
  // after the column has long been constant.
  if (peak_ == 0) return move > 0 && since_jump_ >= opening_moves;
  const double doubt = moves_ < opening_moves ? shift_peaks / (moves_ * moves_) : 0;
  return move > (jump_peaks + doubt) * peak_;
}

GlitchGuard::Verdict GlitchGuard::screen_with_care(double reading) {
  ++since_jump_;
  if (std::isnan(reading)) return {};
  Verdict verdict;
  if (!std::isnan(held_)) {
    verdict = settle_held(reading);
  } else if (const double move = std::abs(reading - last_); is_jump(move)) {
    verdict.absurd = is_absurd(move);
    // Jumps at even intervals are a schedule, which can be learned.
    const bool due = std::exchange(between_jumps_, since_jump_) == since_jump_;
    since_jump_ = 0;
    if (!due || verdict.absurd) {
      held_ = reading;
      follows_ = lasting_ >= 0 && !verdict.absurd ? 1 : 0;
      if (follows_ != 0) verdict.tentative = cleaned(reading);
      return verdict;
    }
  }
  verdict.false_start = take(reading);
  verdict.clean = cleaned(reading);
  return verdict;
}

GlitchGuard::Verdict GlitchGuard::settle_held(double reading) {
  const double held = std::exchange(held_, missing);
  follows_ = 0;
  const double move = std::abs(reading - last_);
  const bool lasted = move > peak_ && move > std::abs(held / 4 - last_ / 4);
  lasting_ = static_cast<std::int8_t>(
      std::clamp(lasting_ + (lasted ? 1 : -1), -jumps_remembered, jumps_remembered));
  Verdict verdict{.glitch = !lasted};
  if (lasted && moves_ >= 2 * unchecked_moves && move > shift_peaks * peak_) {
    shift_to(reading);
  } else if (since_jump_ == 1) {
    verdict.previous = cleaned(lasted ? held : std::midpoint(last_, reading));
    if (lasted) peak_ = std::max(peak_, regress::saturated(std::abs(held - last_)));
  }
  return verdict;
}

void GlitchGuard::shift_to(double reading) {
  const double old_level = cleaned(last_);
  if (std::abs(reading - old_level) <= shift_peaks * peak_) {
    new_level_ = old_level_ = 0;  // It has returned to its old level.
  } else {
    new_level_ = reading;
    old_level_ = old_level;
    peak_ = regress::saturated(peak_ * jump_peaks);  // Such jumps may be normal here.
  }
  last_ = reading;
}

/// Returns whether the opening readings turn out to have held a glitch.
bool GlitchGuard::take(double reading) {
  const double move = regress::saturated(std::abs(reading - std::exchange(last_, reading)));
  if (!(move > 0)) return false;
  peak_ = std::max(peak_, move);
  if (moves_ >= opening_moves) return false;
  if (++moves_ <= unchecked_moves) return false;
  checking_peak_ = std::max(checking_peak_, move);
  if (moves_ != 2 * unchecked_moves || peak_ <= shift_peaks * checking_peak_) return false;
  peak_ = checking_peak_;
  return true;
}

}  // namespace pairstream::forecasting
