#include "monitor/drift/regimes.hpp"

#include <algorithm>
#include <cmath>

namespace pairstream::drift {
namespace {

using multiscale::Reference;
using multiscale::Series;

/// A change tends to be detected when noise exaggerates it, so its estimate is divided by this. For
/// a size feature, which is much noisier, it is divided by twice this.
constexpr float size_doubt = 1.3F;
/// As shares of a limit, which is about six standard deviations. A window within two standard
/// deviations of home is evidence of a return, and about three such windows confirm it.
constexpr float near_home = 0.35F;
constexpr float credit_needed = 0.4F;

/// The distance of a value of the changed feature from home, as a share of the departure's reach.
float distance(const Regimes::Departure& left, float value, Conversion conversion) {
  const double gain = conversion.gain;
  const double at_home = left.feature == 0 ? value * gain + conversion.offset : value * gain * gain;
  return static_cast<float>(std::min(1e30, std::abs(at_home - left.centre) / left.reach));
}

}  // namespace

Regimes::Regimes(std::size_t lanes, std::span<const multiscale::Layout> features) : lanes_(lanes) {
  for (const multiscale::Layout& layout : features) features_.emplace_back(lanes, layout);
}

Alarm Regimes::strongest(std::size_t lane, std::size_t scales, const Rules& rules) const {
  Alarm best;
  for (std::size_t f = 0; f < features_.size(); ++f) {
    const auto [stretch, times] = series(lane, f).strongest(scales, rules[f]);
    if (times > best.excess) best = {f, stretch, times};
  }
  return best;
}

void Regimes::leave(std::size_t lane, std::size_t feature, float before, float after,
                    const Rules& rules) {
  if (departure(lane) == nullptr) {
    const Series changed = series(lane, feature);
    const float size = std::abs(after - before) / (feature == 0 ? size_doubt : 2 * size_doubt);
    const std::size_t scale = changed.scale_that_shows(size, after > before, rules[feature]);
    Departure left{.lane = lane,
                   .feature = feature,
                   .scale = scale,
                   .centre = before,
                   .reach = std::min(changed.limit(scale, after > before, rules[feature]), size)};
    for (const multiscale::Windows& windows : features_) {
      for (std::size_t k = 0; k < windows.layout().scales; ++k)
        left.home.push_back(windows.trusted(lane, k));
    }
    departures_.insert(departures_.begin() + position(lane), std::move(left));
  }
}

void Regimes::restart(std::size_t lane) {
  for (multiscale::Windows& windows : features_) windows.restart(lane);
  if (departure(lane) != nullptr) departures_[position(lane)].credit = 0;
}

void Regimes::interrupt(std::size_t lane, std::size_t scales) {
  for (multiscale::Windows& windows : features_) windows.interrupt(lane, 0, scales);
}

std::size_t Regimes::position(std::size_t lane) const {
  return std::ranges::lower_bound(departures_, lane, {}, &Departure::lane) - departures_.begin();
}

const Regimes::Departure* Regimes::departure(std::size_t lane) const {
  const std::size_t at = position(lane);
  return at < departures_.size() && departures_[at].lane == lane ? &departures_[at] : nullptr;
}

std::span<const Reference> Regimes::home(const Departure& departure, std::size_t feature) const {
  std::size_t first = 0;
  for (std::size_t f = 0; f < feature; ++f) first += features_[f].layout().scales;
  return std::span(departure.home).subspan(first, features_[feature].layout().scales);
}

bool Regimes::is_due(const Departure& departure) const {
  const float filled = features_[departure.feature].filled(departure.lane, departure.scale);
  return filled >= multiscale::window_blocks && std::abs(filled - departure.checked_at) >= 2;
}

// A CUSUM on how near the feature that left is to where it was.
bool Regimes::weigh_return(std::size_t lane, Conversion conversion) {
  Departure& left = departures_[position(lane)];
  left.checked_at = features_[left.feature].filled(lane, left.scale);
  const float now = series(lane, left.feature).mean({left.scale});
  left.credit = std::max(0.F, left.credit + (near_home - distance(left, now, conversion)) / 2);
  return left.credit > credit_needed;
}

bool Regimes::leads_home(std::size_t lane, float after, Conversion conversion) const {
  const Departure* left = departure(lane);
  if (left == nullptr || left->feature != 0) return false;
  const float was = distance(*left, series(lane, 0).reference(0).mean, conversion);
  return distance(*left, after, conversion) < std::min(2 * near_home, was / 2);
}

std::uint64_t Regimes::patience(std::size_t lane, std::uint64_t length,
                                Conversion conversion) const {
  constexpr std::uint64_t patient_windows = 12;
  const Departure* left = departure(lane);
  if (left == nullptr || left->feature == 0) return 0;
  const Series sizes = series(lane, left->feature);
  const bool homeward = distance(*left, sizes.mean(sizes.stretch_within(length)), conversion) <
                        0.75F * distance(*left, sizes.reference(0).mean, conversion);
  return homeward ? patient_windows * sizes.length({left->scale}) : 0;
}

void Regimes::go_home(std::size_t lane) {
  for (std::size_t f = 0; f < features_.size(); ++f)
    features_[f].restart(lane, home(departures_[position(lane)], f));
  stay(lane);
}

void Regimes::stay(std::size_t lane) {
  if (departure(lane) != nullptr) departures_.erase(departures_.begin() + position(lane));
}

void Regimes::inherit(std::size_t lane, const Regimes& old, std::size_t old_lane) {
  for (std::size_t f = 0; f < features_.size(); ++f)
    features_[f].table().copy(lane, old.features_[f].table(), old_lane);
  if (const Departure* left = old.departure(old_lane)) {
    departures_.push_back(*left);
    departures_.back().lane = lane;
  }
}

}  // namespace pairstream::drift
