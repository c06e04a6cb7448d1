#include "adapt/schedule.hpp"

#include <algorithm>
#include <limits>

namespace pairstream {
namespace {

/// Enough rows after a change to scale a sensor and to place some centres.
constexpr std::uint64_t first_interval_after_change = 256;

/// With a half-life, online steps follow the stream between rebuilds, so these can be sparse.
constexpr double half_lives_per_rebuild = 6;
constexpr double shortest_steady_interval = 2048;
constexpr std::uint64_t rebuilds_per_tuning = 12;

/// Below this, cross-validation is noise and the defaults are the better guess.
constexpr double least_evidence_to_tune = 80;
constexpr double least_evidence_per_column = 2;
/// Tune at every doubling while the sample still grows, and at every second one once it is full.
constexpr double early_growth_to_tune = 1.5;
constexpr double late_growth_to_tune = 3;
constexpr double ample_evidence = 900;
constexpr double evidence_growth_to_rebuild = 3;

}  // namespace

Schedule::Schedule(std::optional<double> half_life)
    : longest_interval_(half_life
                            ? static_cast<std::uint64_t>(std::max(
                                  half_lives_per_rebuild * *half_life, shortest_steady_interval))
                            : std::numeric_limits<std::uint64_t>::max() / 4) {}

void Schedule::hasten() {
  next_rebuild_ = std::min(next_rebuild_, rows_ + first_interval_after_change);
  interval_ = std::min(interval_, first_interval_after_change);
}

bool Schedule::rebuild_due() const {
  if (rows_ >= next_rebuild_) return true;
  // A burst of rare outcomes brings a rebuild forward, though not on every row.
  const std::uint64_t rest = std::min(rows_ / 8, first_interval_after_change / 4);
  return evidence_ > evidence_growth_to_rebuild * built_on_ && rows_ - rebuilt_at_ > rest;
}

bool Schedule::tuning_due(double stream_evidence, std::size_t dimension) const {
  const double least =
      std::max(least_evidence_to_tune, least_evidence_per_column * static_cast<double>(dimension));
  const double growth = tuned_on_ < ample_evidence ? early_growth_to_tune : late_growth_to_tune;
  return stream_evidence >= least &&
         (stream_evidence >= growth * tuned_on_ || rebuilds_since_tuning_ >= rebuilds_per_tuning);
}

bool Schedule::calibration_due(double stream_weight) const {
  return static_cast<double>(rows_ - calibrated_at_) >= stream_weight / 3;
}

void Schedule::rebuilt(double stream_evidence, bool tuned) {
  if (rows_ >= next_rebuild_) {
    next_rebuild_ = rows_ + interval_;
    interval_ = std::min(2 * interval_, longest_interval_);
  }
  ++rebuilds_;
  rebuilt_at_ = calibrated_at_ = rows_;
  evidence_ = 0;
  built_on_ = stream_evidence;
  rebuilds_since_tuning_ = tuned ? 0 : rebuilds_since_tuning_ + 1;
  if (tuned) tuned_on_ = stream_evidence;
}

void Schedule::persist(state::Archive& archive) {
  archive.field("rows", rows_);
  archive.field("rebuilds", rebuilds_);
  archive.field("rebuilt_at", rebuilt_at_);
  archive.field("calibrated_at", calibrated_at_);
  archive.field("next_rebuild", next_rebuild_);
  archive.field("interval", interval_);
  archive.field("evidence", evidence_);
  archive.field("built_on", built_on_);
  archive.field("tuned_on", tuned_on_);
  archive.field("rebuilds_since_tuning", rebuilds_since_tuning_);
}

}  // namespace pairstream
