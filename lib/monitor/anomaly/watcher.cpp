#include "monitor/anomaly/watcher.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <variant>

#include "monitor/anomaly/findings.hpp"

namespace pairstream::anomaly {
namespace {

constexpr double recent_score_rows = 16;

/// Renumbers the event to `row`, and keeps the distance to its onset.
void move_to_row(Event& event, std::uint64_t row) {
  std::visit(
      [&](auto& detail) {
        if constexpr (requires { detail.onset; }) {
          detail.onset = row - std::min(event.row - std::min(detail.onset, event.row), row);
        }
      },
      event.detail);
  event.row = row;
}

/// Adds back to an alarm's figures what was subtracted from its first sensor before scoring.
template <class Detail>
void restate(Detail& alarm, Row readings, Row as_judged) {
  if constexpr (requires { alarm.expected; }) {
    if (!alarm.expected) return;
    const std::size_t first = alarm.sensors.front();
    const double taken = readings[first] - as_judged[first];
    *alarm.expected += taken;
    alarm.measured = readings[first];
    if constexpr (requires { alarm.before; }) {
      alarm.before += taken;
      alarm.after += taken;
    }
  }
}

}  // namespace

Watcher::Watcher(std::size_t dimension, AnomalyOptions options)
    : options_(std::move(options)),
      totals_(dimension),
      scorer_(dimension, options_.anomaly_rows),
      unexplained_(options_.false_alarm_rows),
      reports_(dimension) {
  if (!options_.given.empty()) adjuster_.emplace_back(dimension, options_.given);
}

std::size_t Watcher::bytes(std::size_t dimension, bool has_conditions) {
  // Fitted to the heap use. A sensor's residual may have a drift monitor of its own.
  const std::size_t per_sensor = 3072 + 12 * std::min(dimension, most_in_group);
  return 10240 + per_sensor * dimension + (has_conditions ? 131072 + 32768 * dimension : 0);
}

Row Watcher::judged(Row readings) const {
  return adjuster_.empty() ? readings : adjuster_.front().adjusted();
}

Row Watcher::for_drift(Row readings) const {
  if (adjuster_.empty()) return readings;
  return known_ ? adjuster_.front().with_repeats() : Row();
}

AnomalyScore Watcher::update(std::uint64_t row, Row readings, Row held, const PoolAccess& pool,
                             std::vector<Event>& events) {
  rows_ = row;
  if (adjuster_.empty()) readings = totals_.update(readings);
  if (!adjuster_.empty()) known_ = adjuster_.front().update(readings, held, row, events);
  const auto pooled = pool && in_pool() ? ask_pool(pool(), readings, events) : std::nullopt;
  const Scored own = judge_alone(readings, !pooled, pool, events);
  const auto [score, sensor] = pooled.value_or(own);
  if (!(score > 0)) return {};
  if (std::isnan(recent_score_)) recent_score_ = score;
  recent_score_ += (score - recent_score_) / recent_score_rows;
  return {score, ranks_.update(score, dimension()), sensor};
}

Watcher::Scored Watcher::judge_alone(Row readings, bool raise, const PoolAccess& pool,
                                     std::vector<Event>& events) {
  if (!known_) return {};
  const Row row = judged(readings);
  const Episode episode = scorer_.judge(row);
  const Trace& trace = scorer_.trace();
  const Scored scored{trace.totals.score, trace.totals.sensor};
  const std::size_t first = events.size();
  if (episode == Episode::anomaly && raise) {
    const std::uint64_t onset = trace.age - scorer_.episodes().rows_before();
    events.push_back({trace.age, describe_anomaly(scorer_.normal(), trace, row, onset)});
  } else if (episode == Episode::habit && raise) {
    events.push_back(
        {trace.age, HabitEvent{.sensors = most_to_blame(scorer_.normal(), trace, Blame::whole),
                               .share = scorer_.episodes().habit_share()}});
  }
  unexplained_.update(scorer_.normal(), trace, row, events);
  if (events.size() > first) settle(events, first, Source::residuals, readings, row, pool);
  if (reports_.has_probations()) reports_.follow(scorer_, row, rows_, pool, events);
  if (scorer_.learn(row, !unexplained_.drifted())) restart_unexplained();
  return scored;
}

std::optional<Watcher::Scored> Watcher::ask_pool(Pool& pool, Row readings,
                                                 std::vector<Event>& events) {
  const std::size_t first = events.size();
  const Row conditions = adjuster_.empty() ? Row() : adjuster_.front().conditions();
  const Pool::Advice advice = pool.update(member_.front(), conditions, readings, events);
  if (events.size() > first)
    settle(events, first, Source::fleet, readings, member_.front().deviations, {});
  const channels::Totals& totals = member_.front().trace.totals;
  const Scored scored{totals.score, totals.sensor};
  if (advice.serves) {
    // The conditions may be new to this key, but the fleet has seen them.
    std::erase_if(events, [](const Event& event) {
      return std::holds_alternative<NewConditionsEvent>(event.detail);
    });
  }
  // Start from the fleet's limits, since the key's own few rows understate the tails.
  if (advice.leaves && advice.serves) scorer_.inherit(pool.limits());
  if (advice.leaves) leave_pool();
  return advice.serves ? std::optional(scored) : std::nullopt;
}

void Watcher::settle(std::vector<Event>& events, std::size_t first, Source source, Row readings,
                     Row as_judged, const PoolAccess& pool) {
  const auto found = events.begin() + static_cast<std::ptrdiff_t>(first);
  std::vector<Event> candidates(std::make_move_iterator(found),
                                std::make_move_iterator(events.end()));
  events.erase(found, events.end());
  for (Event& event : candidates) {
    move_to_row(event, rows_);
    std::visit([&](auto& detail) { restate(detail, readings, as_judged); }, event.detail);
    if (source != Source::fleet) expect_by_conditions(event, readings);
    anomalies_ += std::holds_alternative<AnomalyEvent>(event.detail);
    if (reports_.admit(event, source, scorer_, pool)) events.push_back(std::move(event));
  }
}

void Watcher::learn(Row readings) {
  std::vector<Event> unsaid;
  if (adjuster_.empty()) readings = totals_.update(readings);
  if (!adjuster_.empty()) known_ = adjuster_.front().update(readings, readings, rows_, unsaid);
  if (!known_) return;
  const Row row = judged(readings);
  scorer_.judge(row);
  if (const float score = scorer_.trace().totals.score; score > 0)
    ranks_.update(score, dimension());
  unexplained_.learn(scorer_.normal(), scorer_.trace());
  if (scorer_.learn(row, true)) restart_unexplained();
  if (scorer_.ready()) leave_pool();
}

/// Prefer the prediction from the conditions, because a slow fault in other sensors cannot move it.
void Watcher::expect_by_conditions(Event& event, Row readings) const {
  std::visit(
      [&](auto& detail) {
        if constexpr (requires { detail.expected; }) {
          if (adjuster_.empty() || detail.sensors.empty() || readings.empty()) return;
          const std::size_t j = detail.sensors.front();
          if (std::isnan(readings[j])) return;
          detail.expected = adjuster_.front().predicted(j);
          detail.measured = readings[j];
        }
      },
      event.detail);
}

bool Watcher::admit(Event& event, Row readings, const PoolAccess& pool) {
  move_to_row(event, rows_);
  expect_by_conditions(event, readings);
  return reports_.admit(event, Source::readings, scorer_, pool);
}

void Watcher::finish(std::vector<Event>& events) {
  const std::size_t first = events.size();
  const std::vector<double> unknown(dimension(), missing);
  unexplained_.finish(scorer_.normal(), scorer_.trace(), unknown, events);
  settle(events, first, Source::residuals, unknown, unknown, {});
  reports_.release(rows_, events);
}

double Watcher::expected(std::size_t sensor) const {
  if (!known_) return missing;
  return adjuster_.empty() ? scorer_.normal().expected(scorer_.trace(), sensor)
                           : adjuster_.front().predicted(sensor);
}

double Watcher::score(Row readings, Past past) const {
  const Trace* trace = past == Past::recent ? &scorer_.trace() : nullptr;
  if (adjuster_.empty()) return scorer_.normal().score(totals_.hidden(readings), trace);
  return scorer_.normal().score(adjuster_.front().adjust(readings), trace);
}

void Watcher::join_pool() { member_.assign(1, Member(dimension())); }

void Watcher::leave_pool() {
  member_ = std::vector<Member>();
  reports_.forget(Source::fleet);
}

void Watcher::restart_unexplained() {
  unexplained_ = Unexplained(options_.false_alarm_rows);
  reports_.forget(Source::residuals);
}

void Watcher::locate(Footprint& footprint) const {
  scorer_.locate(footprint);
  unexplained_.locate(footprint);
  if (!in_pool()) return;
  const Member& member = member_.front();
  footprint.add(&member, sizeof member);
  member.trace.locate(footprint);
  footprint.add(member.offsets);
  footprint.add(member.offset_rows);
  footprint.add(member.deviations);
}

AnomalySummary Watcher::summary() const {
  AnomalySummary summary{.rows = rows_, .ready = scorer_.ready(), .anomalies = anomalies_};
  if (!std::isnan(recent_score_)) summary.recent_score = recent_score_;
  return summary;
}

void Watcher::reset_baseline() {
  Watcher fresh(dimension(), options_);
  fresh.rows_ = rows_;
  fresh.anomalies_ = anomalies_;
  *this = std::move(fresh);
}

bool Watcher::change_columns(ColumnMap columns, std::span<const std::size_t> given) {
  const auto stays = [&](std::size_t old) {
    return std::ranges::any_of(given, [&](std::size_t j) { return columns[j] == old; });
  };
  const bool kept =
      given.empty() == options_.given.empty() && std::ranges::all_of(options_.given, stays);
  options_.given.assign(given.begin(), given.end());
  totals_.change_columns(columns);
  scorer_.change_columns(columns);
  if (!kept) {
    reset_baseline();
    return false;
  }
  if (!adjuster_.empty()) adjuster_.front().change_columns(columns, options_.given);
  reports_.change_columns(columns);
  restart_unexplained();
  leave_pool();
  return true;
}

void Watcher::persist(state::Archive& archive) {
  archive.field("rows", rows_);
  archive.field("anomalies", anomalies_);
  archive.field("known", known_);
  archive.field("recent_score", recent_score_);
  archive.group("totals", [&] { totals_.persist(archive, dimension()); });
  archive.field("scorer", scorer_);
  archive.field("ranks", ranks_);
  archive.group("unexplained", [&] { unexplained_.persist(archive, dimension()); });
  archive.field("reports", reports_);
  if (!adjuster_.empty()) archive.field("adjuster", adjuster_.front());
  bool pooled = in_pool();
  archive.field("pooled", pooled);
  if (pooled != in_pool()) member_.assign(pooled, Member(dimension()));
  if (pooled) archive.field("member", member_.front());
}

}  // namespace pairstream::anomaly
