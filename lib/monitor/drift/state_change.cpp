#include <algorithm>
#include <cmath>

#include "monitor/drift/sensor_watch.hpp"

// A machine moves several sensors at once when it changes its operating state, and a young stream
// has not shown all of its states. So such steps are reported only if they last. If the sensors
// move on instead, the windows learn that this is how they behave.
namespace pairstream::drift {

using multiscale::Series;
using multiscale::Stretch;

namespace {

/// A larger step is reported at once.
constexpr double largest_state_change = 8;
/// The steps must last for this share of Context::young_rows().
constexpr float trial_share = 0.4F;
/// Steps are looked for in this many of the last rows.
constexpr double step_search_rows = 128;

/// The difference between the last two blocks of a stretch and the two that follow them.
float step_in(const Series& levels, Stretch stretch) {
  const auto [k, end] = stretch;
  return levels.has(stretch)
             ? std::abs(levels.mean(k, end - 4, end - 2) - levels.mean(k, end - 2, end))
             : 0;
}

}  // namespace

bool SensorWatch::is_held_back(const Finding& finding, const Context& context) {
  const std::size_t j = finding.source.sensor;
  const auto row = static_cast<float>(context.row);
  if (finding.place.is_size || finding.severity > largest_state_change ||
      row >= 2 * context.young_rows())
    return false;
  if (state_changed_at_ == 0) {
    if (row >= context.young_rows() || !has_company(j)) return false;
    state_changed_at_ = std::max(finding.onset, onset_of(step_search_rows, context.row));
  }
  const auto trial = static_cast<std::uint64_t>(trial_share * context.young_rows());
  if (finding.onset > state_changed_at_ + trial && !has_company(j)) return false;
  const std::uint64_t age = context.row - std::min(state_changed_at_, context.row);
  if (age < trial / 2) return true;
  if (has_held(j, std::min(age, trial))) return age < trial;
  state_changed_at_ = context.row;
  for (std::size_t each = 0; each < sensors_.size(); ++each) regimes_[level].trust(each);
  return true;
}

// Whether a third of the sensors, and two at least, stepped where this one stepped the most.
bool SensorWatch::has_company(std::size_t j) const {
  const Series own = series(j, level);
  Stretch largest{1, 4};
  for (std::size_t k = 1; k <= 2; ++k) {
    for (Stretch next{k, 4}; next.blocks <= multiscale::kept_blocks; ++next.blocks) {
      if (step_in(own, next) > step_in(own, largest)) largest = next;
    }
  }
  std::size_t stepped = 1;
  for (std::size_t other = 0; other < sensors_.size(); ++other) {
    if (other != j && sensors_[other].review_at != 0 &&
        step_in(series(other, level), largest) > 3 * std::sqrt(step_variance(other)))
      ++stepped;
  }
  return stepped >= 2 && 3 * stepped >= sensors_.size();
}

bool SensorWatch::has_held(std::size_t j, std::uint64_t length) const {
  const Series levels = series(j, level);
  // The blocks may have ended a while ago, and none may reach back to the step.
  const Stretch since = levels.stretch_within(length * 3 / 4);
  const float change = levels.mean(since) - levels.reference(0).mean;
  const float chance = 2 * step_variance(j) * static_cast<float>(levels.length({0})) /
                       static_cast<float>(levels.length({since.scale, 1}));
  return levels.scatter(since.scale, 0, since.blocks) < chance + change * change / 200;
}

// Roughly the variance of the difference between adjacent windows within one operating state. The
// level's reference cannot give it, because it may already cover several states.
float SensorWatch::step_variance(std::size_t j) const {
  const float swings = sensors_[j].noise.swing_power;
  const float steps = memory_(j, simd::feature_field::step_power);
  return swings * std::min(1.3F, 0.35F * swings / steps);
}

}  // namespace pairstream::drift
