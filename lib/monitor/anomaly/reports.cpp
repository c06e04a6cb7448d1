#include "monitor/anomaly/reports.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <variant>

#include "core/remap.hpp"

namespace pairstream::anomaly {
namespace {

constexpr std::size_t source_count = 3;
/// An onset is uncertain by about as long as the change took to find, and at least by this.
constexpr std::uint64_t least_onset_doubt = 64;
constexpr float spreading_link = 0.05;
/// An older key has seen its own operating states and extremes.
constexpr std::uint64_t most_doubted_age = 8192;
/// How many more drifts must have passed than lasted, before the next is held.
constexpr double least_own_lead = 1;
constexpr double least_fleet_lead = 2;
/// A drift is raised at once if it is this many times larger than any that passed.
constexpr double own_margin = 1.1;
constexpr double fleet_margin = 1.5;
constexpr std::size_t most_probations = 8;

std::uint8_t bit_of(Source source) { return 1U << static_cast<unsigned>(source); }

std::size_t slot(std::size_t sensor, Source source) {
  return sensor * source_count + static_cast<std::size_t>(source);
}

}  // namespace

Reports::Reports(std::size_t dimension) : covered_(dimension * source_count), passed_(dimension) {}

bool Reports::admit(const Event& event, Source source, const Scorer& scorer,
                    const PoolAccess& pool) {
  if (std::holds_alternative<RecoveredEvent>(event.detail)) return admit_recovery(source, pool);
  const DriftEvent* drift = drift_in(event);
  if (drift == nullptr) return true;
  away_ |= bit_of(source);
  if (!is_news(*drift, event.row, source, scorer.normal().relations())) return false;
  const bool held = holds(event, source, scorer, pool);
  (held ? any_held_ : any_raised_) = true;
  return !held;
}

bool Reports::admit_recovery(Source source, const PoolAccess& pool) {
  forget(source);
  if (away_ == 0) std::ranges::fill(covered_, 0);
  // A recovery of the readings is always allowed, since its drift may predate this object.
  if (source != Source::readings && away_ != 0) return false;
  // The readings may be back while a residual is not.
  const bool residuals_away = (away_ & bit_of(Source::residuals)) != 0;
  for (const Probation& probation : std::exchange(probations_, {})) {
    if (residuals_away && probation.of_residual()) {
      probations_.push_back(probation);
    } else {
      record(probation, false, pool);
    }
  }
  const bool raised = std::exchange(any_raised_, false);
  return !std::exchange(any_held_, std::ranges::any_of(probations_, &Probation::held)) || raised;
}

bool Reports::holds(const Event& event, Source source, const Scorer& scorer,
                    const PoolAccess& pool) {
  const bool young = pool && scorer.trace().age <= most_doubted_age && source != Source::fleet;
  const bool of_residual = source == Source::residuals;
  if (!(young || of_residual) || probations_.size() >= most_probations ||
      !Probation::can_follow(event)) {
    return false;
  }
  // A column that is never scored, such as a category's, could not be followed.
  if (scorer.normal().usual(channels::usual::weight, drift_in(event)->sensors.front()) == 0)
    return false;
  const double severity = drift_in(event)->severity;
  const bool has_passed_before = own_.mostly_passed(least_own_lead) &&
                                 severity <= own_margin * passed_[drift_in(event)->sensors.front()];
  const bool held = (of_residual && has_passed_before) ||
                    (young && pool().is_of_like_keys() &&
                     pool().precedents().doubts(severity, least_fleet_lead, fleet_margin));
  probations_.emplace_back(event, of_residual, held);
  return held;
}

void Reports::record(const Probation& probation, bool lasted, const PoolAccess& pool) {
  if (probation.of_residual()) own_.add(lasted, probation.severity());
  if (float& passed = passed_[probation.sensor()]; probation.of_residual() && !lasted)
    passed = std::max(passed, static_cast<float>(probation.severity()));
  if (pool) pool().precedents().add(lasted, probation.severity());
}

void Reports::follow(const Scorer& scorer, Row judged, std::uint64_t row, const PoolAccess& pool,
                     std::vector<Event>& events) {
  for (auto each = probations_.begin(); each != probations_.end();) {
    const auto outcome = each->update(scorer.normal(), scorer.trace(), judged);
    if (outcome == Probation::Outcome::open) {
      ++each;
      continue;
    }
    const bool lasted = outcome == Probation::Outcome::lasted;
    record(*each, lasted, pool);
    if (each->held() && lasted) {
      events.push_back(each->event(row));
      any_raised_ = true;
    }
    if (!any_raised_) std::ranges::fill(covered_, 0);  // No drift was raised.
    each = probations_.erase(each);
  }
}

void Reports::release(std::uint64_t row, std::vector<Event>& events) {
  for (const Probation& probation : std::exchange(probations_, {})) {
    if (probation.held()) events.push_back(probation.event(row));
  }
}

bool Reports::is_news(const DriftEvent& drift, std::uint64_t row, Source source,
                      const Relations& relations) {
  if (drift.sensors.empty()) return true;
  const std::uint64_t covered = covered_[slot(drift.sensors.front(), source)];
  const std::uint64_t doubt = std::max(least_onset_doubt, row - std::min(drift.onset, row));
  // A stuck sensor is always reported, even after another event for it.
  if (covered > 0 && drift.onset <= covered + doubt && drift.kind != DriftKind::stuck) return false;
  for (const std::size_t named : drift.sensors) {
    for (const Source other : {Source::readings, Source::residuals, Source::fleet}) {
      if (other != source) covered_[slot(named, other)] = row;
    }
    // The residuals of related sensors move with it, so they are covered too.
    for (const std::size_t partner : relations.group_of(named)) {
      if (relations.link(named, partner) >= spreading_link) {
        covered_[slot(partner, Source::residuals)] = row;
      }
    }
  }
  return true;
}

void Reports::forget(Source source) { away_ &= ~bit_of(source); }

void Reports::change_columns(ColumnMap columns) {
  std::vector<std::uint64_t> covered;
  for (const auto& old : columns) {
    for (std::size_t s = 0; s < source_count; ++s)
      covered.push_back(old ? covered_[*old * source_count + s] : 0);
  }
  covered_ = std::move(covered);
  remap(passed_, columns, 0.F);
  std::vector<Probation> kept;
  for (Probation& probation : probations_) {
    if (probation.change_columns(columns)) kept.push_back(std::move(probation));
  }
  probations_ = std::move(kept);
}

void Reports::persist(state::Archive& archive) {
  archive.field("covered", std::span(covered_));
  archive.field("probations", probations_);
  for (const Probation& probation : probations_) {
    archive.require(probation.fits(covered_.size() / source_count),
                    "a drift must name the stream's sensors");
  }
  archive.field("precedents", own_);
  archive.field("passed", std::span(passed_));
  archive.field("away", away_);
  archive.field("any_raised", any_raised_);
  archive.field("any_held", any_held_);
}

}  // namespace pairstream::anomaly
