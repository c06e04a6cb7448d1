#include "monitor/anomaly/pool.hpp"

#include <algorithm>
#include <boost/math/special_functions/pow.hpp>
#include <cmath>
#include <utility>

#include "monitor/anomaly/findings.hpp"

namespace pairstream::anomaly {
namespace {

/// A key's offsets are the mean of this many rows. Its noise is then compared with the fleet's.
constexpr double trial_rows = 32;
/// With fewer rows, its offsets are too inaccurate to use.
constexpr double least_member_age = 4;
constexpr double most_member_age = 512;
/// Beyond this age a row's weight is (fresh_age / age)^8, so that wear is not learned as normal.
constexpr double fresh_age = 64;
constexpr int youth_power = 8;
constexpr double least_learned_weight = 1e-3;
/// A pool has seen many machines, so it can rely on a relation that holds to 1 part in 1,000.
constexpr double pool_ridge = 1e-7;

/// A sensor is unlike the fleet's if its steps are larger or smaller by this factor.
constexpr float unlike_factor = 2.5;
constexpr double most_unlike_share = 0.15;
constexpr double unlike_key_weight = 2;
/// With fewer rows, the pool's fits still vary by more than a key's noise.
constexpr double least_pooled_rows = 1500;
constexpr double least_alike_keys = 2;
constexpr double most_alike_keys = 64;

constexpr std::size_t wear_span = 2;
constexpr double least_wear_age = 48;
constexpr double least_wear_rows = 256;
/// Multiplies the Gaussian threshold for one independent test per key every 32 rows.
constexpr double wear_margin = 1.2;
constexpr double rows_per_wear_look = 32;
/// In standard deviations: deviations are clipped to this when the usual wear is learned.
constexpr double wear_step = 3;
/// A series that keeps more than this share of its variance after smoothing wanders slowly. The
/// keys' first rows do not show its full range, so it is left out of the wear statistic.
constexpr float most_slow_share = 0.25;

/// The sum of the squared standard scores of the smoothed residuals. The largest is left out, since
/// wear shows in many sensors and a rare step of a coarse one is not wear.
double wear_of(const Normal& normal, const Trace& trace) {
  const auto wanders = [&](std::size_t series, std::size_t j) {
    const auto variance = [&](std::size_t span) {
      return normal.usual(channels::usual::variance + channels::channel(series, span), j);
    };
    return variance(wear_span) > most_slow_share * variance(0);
  };
  double sum = 0;
  double largest = 0;
  for (std::size_t j = 0; j < normal.dimension(); ++j) {
    if (wanders(channels::reading, j) || wanders(channels::residual, j)) continue;
    const double score =
        normal.standard(trace, channels::channel(channels::residual, wear_span), j);
    sum += score * score;
    largest = std::max(largest, score * score);
  }
  return sum - largest;
}

}  // namespace

Member::Member(std::size_t dimension)
    : trace(dimension),
      offsets(dimension),
      offset_rows(dimension),
      last(dimension, missing),
      deviations(dimension) {}

void Member::persist(state::Archive& archive) {
  archive.field("trace", trace);
  archive.field("episodes", episodes);
  archive.field("offsets", std::span(offsets));
  archive.field("offset_rows", std::span(offset_rows));
  archive.field("last", std::span(last));
  archive.field("last_ordinary", last_ordinary);
  archive.field("worn", worn);
}

Pool::Pool(std::size_t dimension, const AnomalyOptions& options)
    : normal_(std::vector(dimension, 0.0), std::vector(dimension, 0.0), pool_ridge),
      resolutions_(dimension),
      limits_(options.anomaly_rows, dimension),
      wear_limit_(wear_margin *
                  std::sqrt(2 * std::log(options.false_alarm_rows / rows_per_wear_look))) {
  if (!options.given.empty()) conditions_.emplace(dimension, options.given);
}

bool Pool::find_deviations(Member& member, Row conditions, Row readings) {
  if (conditions_ && !conditions_->update(conditions, readings, member.offsets).known) return false;
  for (std::size_t j = 0; j < readings.size(); ++j) {
    const double gap =
        readings[j] - (conditions_ ? conditions_->predicted()[j] : 0) - member.offsets[j];
    double& rows = member.offset_rows[j];
    member.deviations[j] = rows >= least_member_age && std::isfinite(gap) ? gap : missing;
    if (rows < trial_rows && std::isfinite(gap)) member.offsets[j] += gap / ++rows;
  }
  return true;
}

Pool::Advice Pool::update(Member& member, Row conditions, Row readings,
                          std::vector<Event>& events) {
  if (!find_deviations(member, conditions, readings)) return {};
  const channels::Totals& totals = normal_.judge(member.deviations, member.trace);
  const std::uint64_t age = member.trace.age;
  if (age <= trial_rows) learn_resolutions(member, readings);
  if (age == trial_rows) {
    const bool alike = is_alike(member);
    alike_ =
        std::clamp(alike_ + (alike ? 1 : -unlike_key_weight), -most_alike_keys, most_alike_keys);
    if (!alike) return {.leaves = true};
  }
  const double youth = std::min(1.0, fresh_age / static_cast<double>(age));
  const double weight = member.worn ? 0 : boost::math::pow<youth_power>(youth);
  const bool clear = member.episodes.update(totals.evidence, limits_) == Episode::anomaly;
  const bool worn = watch_wear(member, weight);
  const bool serves =
      is_of_like_keys() && limits_.rows() >= least_pooled_rows && age > least_member_age;
  if (serves && clear && !member.worn) {
    AnomalyEvent event = describe_anomaly(normal_, member.trace, member.deviations,
                                          age - member.episodes.rows_before());
    events.push_back({age, std::move(event)});
  }
  if (serves && worn) events.push_back({age, describe_wear(member)});
  if (weight > least_learned_weight && is_sampled(age, std::llround(1 / weight)))
    normal_.learn(member.trace, 1);
  return {serves, age >= most_member_age};
}

void Pool::learn_resolutions(Member& member, Row readings) {
  for (std::size_t j = 0; j < readings.size(); ++j) {
    const double step = std::abs(readings[j] - std::exchange(member.last[j], readings[j]));
    if (!std::isnormal(step)) continue;
    if (resolutions_[j] == 0 || step < resolutions_[j]) resolutions_[j] = step;
    normal_.set_resolution(j, resolutions_[j]);
  }
}

bool Pool::is_of_like_keys() const { return alike_ >= least_alike_keys; }

bool Pool::is_alike(const Member& member) const {
  constexpr std::size_t c = channels::channel(channels::reading_step, channels::slowest);
  double compared = 0;
  double unlike = 0;
  for (std::size_t j = 0; j < normal_.dimension(); ++j) {
    const float own = member.trace.recent.at(channels::recent::smoothed + c, j);
    const float usual =
        normal_.usual(channels::usual::mean + channels::channel(channels::reading_step, 0), j);
    if (own == 0) continue;  // A constant sensor gives no measure of its noise.
    ++compared;
    unlike += own > unlike_factor * usual || usual > unlike_factor * own;
  }
  return unlike <= most_unlike_share * compared;
}

bool Pool::watch_wear(Member& member, double weight) {
  const std::uint64_t age = member.trace.age;
  if (age < least_wear_age) {
    member.last_ordinary = age;
    return false;
  }
  // The cube root of a sum of squares is close to Gaussian.
  const double gap = std::cbrt(wear_of(normal_, member.trace)) - wear_mean_;
  const double sd = std::sqrt(wear_variance_);
  const bool judged = wear_rows_ >= least_wear_rows && sd > 0;
  if (weight > 0) {
    const double taken = judged ? std::clamp(gap, -wear_step * sd, wear_step * sd) : gap;
    const double rate = weight / (wear_rows_ += weight);
    wear_mean_ += rate * taken;
    wear_variance_ = (1 - rate) * (wear_variance_ + rate * taken * taken);
  }
  if (gap <= sd) {
    member.last_ordinary = age;
    member.worn = false;
  }
  return judged && gap > wear_limit_ * sd && !std::exchange(member.worn, true);
}

DriftEvent Pool::describe_wear(const Member& member) const {
  DriftEvent drift{.kind = DriftKind::wear,
                   .sensors = most_to_blame(normal_, member.trace, Blame::whole),
                   .onset = member.last_ordinary + 1};
  describe_shift(drift, normal_, member.trace, member.deviations);
  return drift;
}

void Pool::persist(state::Archive& archive) {
  archive.field("normal", normal_);
  archive.field("limit", limits_);
  if (conditions_) archive.field("conditions", *conditions_);
  archive.field("resolutions", std::span(resolutions_));
  archive.field("precedents", precedents_);
  archive.field("wear_rows", wear_rows_);
  archive.field("wear_mean", wear_mean_);
  archive.field("wear_variance", wear_variance_);
  archive.field("alike", alike_);
}

}  // namespace pairstream::anomaly
