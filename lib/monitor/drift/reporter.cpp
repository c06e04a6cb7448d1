#include "monitor/drift/reporter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace pairstream::drift {
namespace {

/// An alarm also names the sensors that are this near to an alarm of their own.
constexpr float naming_strength = 0.7F;
/// The minimum uncertainty of an onset, in rows.
constexpr double least_doubt = 16;
/// The pause after an alarm doubles, up to this many times the first, while a change is spreading.
constexpr double longest_pause = 8;

template <class T>
void insert_once(std::vector<T>& sorted, T item) {
  const auto at = std::ranges::lower_bound(sorted, item);
  if (at == sorted.end() || *at != item) sorted.insert(at, item);
}

/// The sensors of the findings and those that have nearly changed, the first finding's first.
std::vector<std::size_t> sensors_to_name(std::span<const Reporter::Waiting> due,
                                         const SensorWatch& sensors, const Context& context) {
  std::vector<std::pair<float, Source>> strengths;
  for (const auto& each : due) strengths.emplace_back(each.finding.strength, each.finding.source);
  for (std::size_t j = 0; j < sensors.dimension(); ++j) {
    const float strength = sensors.strength(j, context);
    if (strength > naming_strength) strengths.emplace_back(strength, Source(Aspect::readings, j));
  }
  std::stable_sort(strengths.begin() + 1, strengths.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<std::size_t> names;
  std::vector<std::uint8_t> named(sensors.dimension());
  for (const auto& [strength, source] : strengths) {
    for (const std::size_t j : {source.sensor, source.other}) {
      if (std::exchange(named[j], 1) == 0) names.push_back(j);
    }
  }
  return names;
}

void raise_habit(const Finding& finding, double share, std::vector<Event>& events) {
  auto* habit = events.empty() ? nullptr : std::get_if<HabitEvent>(&events.back().detail);
  if (habit == nullptr || habit->kind != finding.kind)
    habit =
        &std::get<HabitEvent>(events.emplace_back(0, HabitEvent{finding.kind, {}, share}).detail);
  insert_once<std::size_t>(habit->sensors, finding.source.sensor);
  insert_once<std::size_t>(habit->sensors, finding.source.other);
}

}  // namespace

void Reporter::report(const News& news, const SensorWatch& sensors, const Context& context,
                      std::vector<Event>& events) {
  // A machine that stops or starts takes several sensors to or from a constant at once. In a young
  // stream this may be a normal duty cycle that has not been seen yet.
  const bool may_be_duty =
      context.may_show_new_states() && std::ranges::count_if(news.findings, &Finding::switches) > 1;
  for (const Source source : news.returns) {
    end_visit(source, context.row);
    std::erase(open_, source);
  }
  for (const Finding& finding : news.findings)
    add(finding, may_be_duty && finding.switches, context, events);

  std::vector<Waiting> due = take_due(context);
  MissingEvent missing{.onset = context.row};
  for (const Waiting& each : due) {
    if (each.finding.source.aspect != Aspect::silence) continue;
    insert_once<std::size_t>(missing.sensors, each.finding.source.sensor);
    missing.onset = std::min(missing.onset, each.finding.onset);
  }
  if (!missing.sensors.empty()) events.push_back({0, std::move(missing)});
  std::erase_if(due,
                [](const Waiting& each) { return each.finding.source.aspect == Aspect::silence; });
  if (!due.empty()) raise(std::move(due), sensors, context, events);

  if (at_baseline() && std::ranges::all_of(waiting_, &Waiting::in_doubt)) {
    if (!departed_.empty())
      events.push_back({0, RecoveredEvent{{departed_.begin(), departed_.end()}}});
    departed_.clear();
    alarm_row_ = pause_ = 0;
  }
  due_ = UINT64_MAX;
  for (const Waiting& each : waiting_) due_ = std::min(due_, each.finding.due);
}

void Reporter::end_visit(Source source, std::uint64_t row) {
  std::erase_if(waiting_, [&](const Waiting& each) {
    if (each.finding.source != source || !each.in_doubt) return false;
    if (each.on_trial) history_.accept(source);
    return true;
  });
  history_.leave(source, row);
}

void Reporter::add(const Finding& finding, bool on_trial, const Context& context,
                   std::vector<Event>& events) {
  if (finding.continues) return;
  end_visit(finding.source, finding.onset);
  const History::Verdict verdict = history_.enter(finding, context);
  if (context.known_good) {
    history_.accept(finding.source);
    return;
  }
  if (verdict.is_new_habit) raise_habit(finding, verdict.share, events);
  Waiting waiting{finding, verdict.visits, false, on_trial, verdict.is_habit};
  std::uint64_t& due = waiting.finding.due;
  due = std::max(due, verdict.overdue_at);
  if (on_trial)
    due = std::max(due, finding.onset + static_cast<std::uint64_t>(context.young_rows()));
  waiting.in_doubt = due > context.row;
  if (!waiting.in_doubt) {
    const bool is_told = is_part_of_last_alarm(waiting, context);
    mark_open(finding.source);
    if (is_told) return;
    if (finding.source.aspect != Aspect::silence) due = alarm_row_ + pause_;
  }
  waiting_.push_back(waiting);
}

bool Reporter::is_part_of_last_alarm(const Waiting& waiting, const Context& context) const {
  const Finding& finding = waiting.finding;
  const Source source = finding.source;
  if (alarm_row_ == 0 || source.aspect == Aspect::silence) return false;
  // Whatever changes a sensor also changes how it moves with the others.
  const auto is_changed = [&](std::size_t j) {
    return is_open({Aspect::readings, j}) || is_open({Aspect::repeats, j});
  };
  if (source.aspect == Aspect::relation && (is_changed(source.sensor) || is_changed(source.other)))
    return true;

  const auto onset = static_cast<double>(finding.onset);
  const auto first = static_cast<double>(alarm_onset_);
  const double ages =
      (static_cast<double>(context.row) - onset) + (static_cast<double>(alarm_row_) - first);
  const double doubt = context.constants->onset_doubt * ages;
  // The onset of a gradual change is very uncertain, so two are merged if they overlap in time.
  if (finding.creeps && alarm_crept_) return onset < static_cast<double>(alarm_row_) + 2 * doubt;
  // Keep the range narrow: a duplicate event costs less than an unreported second failure.
  return onset > first - least_doubt - doubt && onset < first + least_doubt + doubt / 2;
}

std::vector<Reporter::Waiting> Reporter::take_due(const Context& context) {
  std::vector<Waiting> due;
  std::erase_if(waiting_, [&](const Waiting& each) {
    if (each.finding.due > context.row) return false;
    if (!each.in_doubt || !is_part_of_last_alarm(each, context)) due.push_back(each);
    if (each.in_doubt) mark_open(each.finding.source);
    return true;
  });
  return due;
}

void Reporter::raise(std::vector<Waiting> due, const SensorWatch& sensors, const Context& context,
                     std::vector<Event>& events) {
  // A habit that has lasted too long is reported as a new drift, not as a repeat.
  const auto times = [](const Waiting& each) { return each.is_habit ? 1 : each.visits; };
  const auto weight = [](const Waiting& each) {
    return std::pair(each.finding.strength, each.finding.severity);
  };
  std::ranges::stable_sort(due, std::greater(), weight);
  const Finding& first = due.front().finding;
  DriftEvent drift{.kind = first.kind,
                   .sensors = sensors_to_name(due, sensors, context),
                   .onset = first.onset,
                   .before = first.before,
                   .after = first.after,
                   .severity = first.severity};
  const std::uint64_t most_times = times(std::ranges::max(due, {}, times));
  if (most_times <= 1) {
    events.push_back({0, std::move(drift)});
  } else {
    events.push_back({0, RepeatEvent{std::move(drift), most_times}});
  }
  const double shortest = context.constants->pause_rows;
  const bool spreading = context.row < alarm_row_ + 2 * pause_;
  pause_ = static_cast<std::uint64_t>(spreading ? std::min(2.0 * pause_, longest_pause * shortest)
                                                : shortest);
  alarm_row_ = context.row;
  alarm_onset_ = first.onset;
  alarm_crept_ = first.creeps;
}

void Reporter::mark_open(Source source) {
  insert_once(open_, source);
  if (source.aspect == Aspect::silence) return;
  insert_once(departed_, source.sensor);
  insert_once(departed_, source.other);
}

void Reporter::hurry() {
  for (Waiting& each : waiting_) {
    if (!each.is_habit && (!each.in_doubt || each.on_trial)) each.finding.due = 0;
  }
  pause_ = 0;
}

bool Reporter::is_open(Source source) const { return std::ranges::binary_search(open_, source); }

bool Reporter::at_baseline() const {
  return std::ranges::all_of(open_, [](Source source) { return source.aspect == Aspect::silence; });
}

void Reporter::change_columns(ColumnMap new_columns) {
  history_.change_columns(new_columns);
  std::erase_if(waiting_,
                [&](const Waiting& each) { return !moved(each.finding.source, new_columns); });
  for (Waiting& each : waiting_)
    each.finding.source = moved(each.finding.source, new_columns).value_or(Source());
  for (const Source source : std::exchange(open_, {})) {
    if (const auto now = moved(source, new_columns)) insert_once(open_, *now);
  }
  for (const std::size_t j : std::exchange(departed_, {})) {
    if (const auto now = new_columns[j]) insert_once(departed_, static_cast<std::uint16_t>(*now));
  }
  due_ = 0;  // The sensors that were away may be gone.
}

}  // namespace pairstream::drift
