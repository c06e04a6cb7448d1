#include "models/forecast/profile.hpp"

#include <algorithm>
#include <utility>

namespace pairstream::forecasting {
namespace {

/// Levels are kept in a range where floats neither overflow nor become subnormal.
constexpr double largest_level = 1e37;
constexpr float smallest_level = 1e-36F;

constexpr double usual_laps = 40;
constexpr double recent_laps = 5;
/// Errors are taken to be even over the cycle, as if this many laps had shown it.
constexpr double even_laps = 6;

constexpr double most_slots = 720;
/// A week is then cut into parts of three hours.
constexpr std::size_t most_parts = 56;

std::size_t slots_of(Cycle cycle) {
  if (cycle.rows == 0) return 0;
  return static_cast<std::size_t>(std::round(cycle.rows / std::ceil(cycle.rows / most_slots)));
}

std::size_t parts_of(Cycle cycle) { return std::min(slots_of(cycle), most_parts); }

}  // namespace

Profile::Profile(Cycle cycle, std::size_t leads, double now) : cycle_(cycle) {
  lay_out(leads);
  if (!active()) return;
  // A calendar's parts then begin at midnight.
  if (cycle.seconds > 0) phase_ = std::floor(wrapped(now * slots_per_second_ + 1e-3)) + 0.5;
  enter_slot();
  set_rates();
}

Profile::Profile(Cycle cycle, std::size_t leads, const Profile& before) : cycle_(cycle) {
  lay_out(leads);
  for (std::size_t s = 0; s < slots_.size(); ++s) {
    slots_[s] = before.slots_[(2 * s + 1) * before.slots_.size() / (2 * slots_.size())];
  }
  if (roughness_.size() == before.roughness_.size()) roughness_ = before.roughness_;
  phase_ = std::floor(wrapped(before.phase_ * size_ / before.size_)) + 0.5;
  visits_ = before.visits_ / before.slots_.size() * slots_.size();
  origin_ = before.origin_;
  enter_slot();
  set_rates();
}

void Profile::forget() {
  const double phase = phase_;
  *this = Profile(cycle_, leads_, 0.0);
  phase_ = phase;
  enter_slot();
}

std::size_t Profile::bytes(Cycle cycle, std::size_t leads) {
  return sizeof(Profile) + slots_of(cycle) * sizeof(Slot) + parts_of(cycle) * leads * sizeof(float);
}

void Profile::lay_out(std::size_t leads) {
  leads_ = leads;
  slots_.assign(slots_of(cycle_), {});
  roughness_.assign(parts_of(cycle_) * leads, 1);
  if (!active()) return;
  size_ = static_cast<double>(slots_.size());
  slots_per_row_ = size_ / cycle_.rows;
  slots_per_second_ = cycle_.seconds > 0 ? size_ / cycle_.seconds : 0;
  part_scale_ = static_cast<std::uint32_t>(((parts_of(cycle_) << 20U) - 1) / slots_.size() + 1);
}

void Profile::set_rates() {
  const std::uint64_t whole_laps = visits_ / slots_.size();
  next_lap_ = (whole_laps + 1) * slots_.size();
  const auto laps = static_cast<double>(whole_laps);
  usual_rate_ = static_cast<float>(1 / std::min(laps + 1, usual_laps));
  recent_rate_ = static_cast<float>(1 / std::min(laps + 1, recent_laps));
  const double rows_per_part = cycle_.rows / static_cast<double>(parts_of(cycle_));
  // Later laps count for more, since the first errors are those of a model that knew no cycle.
  const double rough_laps = std::min(0.4 * (laps + even_laps), usual_laps);
  roughness_rate_ = static_cast<float>(1 / (rough_laps * rows_per_part));
}

double Profile::wrapped(double place) const {
  place -= size_ * std::floor(place / size_);
  return place >= 0 && place < size_ ? place : 0;
}

void Profile::advance(const Elapsed& elapsed) {
  phase_ += cycle_.seconds > 0 ? elapsed.time * slots_per_second_ : elapsed.rows * slots_per_row_;
  const bool wraps = std::isnan(phase_) || phase_ < 0 || phase_ >= size_;
  if (wraps) phase_ = wrapped(phase_);
  if (!wraps && static_cast<std::uint32_t>(phase_) == slot_) return;
  enter_slot();
  if (++visits_ == next_lap_) set_rates();
}

void Profile::enter_slot() {
  slot_ = static_cast<std::uint32_t>(phase_);
  part_ = part_of(slot_);
  before_ = slots_[slot_];
  visited_ = 0;
}

void Profile::observe(double reading) {
  if (std::isnan(origin_)) origin_ = reading;
  const auto level =
      static_cast<float>(std::clamp(reading - origin_, -largest_level, largest_level));
  Slot& slot = slots_[slot_];
  slot.last = ++visited_ == 1 ? level : slot.last + (level - slot.last) / visited_;
  const auto toward_last = [&](float mean, float rate) {
    const float moved = std::isnan(mean) ? slot.last : mean + rate * (slot.last - mean);
    return std::abs(moved) > smallest_level ? moved : 0;
  };
  slot.usual = toward_last(before_.usual, usual_rate_);
  slot.recent = toward_last(before_.recent, recent_rate_);
  expected_ = {before_.usual, before_.recent, before_.last, 0};
  earlier_excess_ = std::exchange(excess_, level - before_.recent);
}

void change_cycles(std::span<Profile> profiles, const Cycles& cycles, std::size_t leads,
                   double now) {
  if (std::ranges::equal(profiles, cycles, {}, &Profile::cycle)) return;
  std::array<Profile, cycles_per_column> changed;
  for (std::size_t c = 0; c < cycles.size(); ++c) {
    const auto known = std::ranges::find_if(profiles, [&](const Profile& profile) {
      return cycles[c].seconds > 0 ? cycles[c].seconds == profile.cycle().seconds
                                   : alike(cycles[c].rows, profile.cycle().rows);
    });
    if (known == profiles.end()) {
      changed[c] = Profile(cycles[c], leads, now);
    } else {
      changed[c] = known->cycle() == cycles[c] ? *known : Profile(cycles[c], leads, *known);
    }
  }
  std::ranges::move(changed, profiles.begin());
}

void Profile::persist(state::Archive& archive, std::vector<Profile>& profiles, std::size_t leads) {
  archive.records("cycles", profiles, [](Profile& profile, auto visit) {
    visit("rows", profile.cycle_.rows);
    visit("seconds", profile.cycle_.seconds);
    visit("phase", profile.phase_);
    visit("visits", profile.visits_);
    visit("usual_before", profile.before_.usual);
    visit("recent_before", profile.before_.recent);
    visit("last_before", profile.before_.last);
    visit("surprise_before", profile.before_.surprise);
    visit("visited", profile.visited_);
    visit("origin", profile.origin_);
    visit("usual_expected", profile.expected_.usual);
    visit("recent_expected", profile.expected_.recent);
    visit("last_expected", profile.expected_.last);
    visit("excess", profile.excess_);
    visit("earlier_excess", profile.earlier_excess_);
  });
  std::vector<Slot> slots;
  std::vector<float> roughness;
  for (const Profile& profile : profiles) {
    slots.insert(slots.end(), profile.slots_.begin(), profile.slots_.end());
    roughness.insert(roughness.end(), profile.roughness_.begin(), profile.roughness_.end());
  }
  archive.records("slots", slots, [](Slot& slot, auto visit) {
    visit("usual", slot.usual);
    visit("recent", slot.recent);
    visit("last", slot.last);
    visit("surprise", slot.surprise);
  });
  archive.field("roughness", roughness);
  if (!archive.loading()) return;

  std::span<const Slot> slots_left = slots;
  std::span<const float> roughness_left = roughness;
  for (Profile& profile : profiles) {
    const Cycle cycle = profile.cycle_;
    archive.require(cycle.rows != 0 || cycle.seconds == 0, "a day or a week must have rows");
    if (cycle.rows == 0) continue;
    archive.require(cycle.rows >= 2 && std::isfinite(cycle.rows) && profile.phase_ >= 0 &&
                        profile.phase_ < static_cast<double>(slots_of(cycle)) &&
                        slots_of(cycle) <= slots_left.size() &&
                        parts_of(cycle) * leads <= roughness_left.size(),
                    "a cycle must have its slots, and a place among them");
    profile.lay_out(leads);
    std::copy_n(slots_left.begin(), profile.slots_.size(), profile.slots_.begin());
    std::copy_n(roughness_left.begin(), profile.roughness_.size(), profile.roughness_.begin());
    slots_left = slots_left.subspan(profile.slots_.size());
    roughness_left = roughness_left.subspan(profile.roughness_.size());
    profile.slot_ = static_cast<std::uint32_t>(profile.phase_);
    profile.part_ = profile.part_of(profile.slot_);
    profile.set_rates();
  }
}

}  // namespace pairstream::forecasting
