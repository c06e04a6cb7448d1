#include "monitor/drift/history.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "monitor/drift/intake.hpp"
#include "monitor/drift/runs.hpp"

namespace pairstream::drift {
namespace {

/// For each source. The least recently visited state is replaced.
constexpr std::size_t most_states = 6;
/// Fewer visits than this may lie close together by chance.
constexpr std::uint64_t fewest_for_habit = 4;

bool is_same(const Place& a, const Place& b) {
  return a.is_size == b.is_size &&
         std::abs(a.value - b.value) <= std::max(a.tolerance, b.tolerance) &&
         std::abs(a.value - b.value) <= 2 * std::min(a.tolerance, b.tolerance);
}

}  // namespace

std::optional<Source> moved(Source source, ColumnMap new_columns) {
  const auto first = new_columns[source.sensor];
  const auto second = new_columns[source.other];
  if (!first || !second) return std::nullopt;
  return Source(source.aspect, std::min(*first, *second), std::max(*first, *second));
}

std::span<History::State> History::states_of(Source source) {
  return std::ranges::equal_range(states_, source, {}, &State::source);
}

History::Verdict History::enter(const Finding& finding, const Context& context) {
  leave(finding.source, finding.onset);
  const std::span<State> known = states_of(finding.source);
  const auto same = std::ranges::find_if(
      known, [&](const State& each) { return is_same(each.place, finding.place); });
  State* state = same != known.end() ? &*same : nullptr;
  if (state == nullptr) {
    state = known.size() < most_states ? &*states_.emplace(std::ranges::upper_bound(
                                             states_, finding.source, {}, &State::source))
                                       : &*std::ranges::min_element(known, {}, &State::last_row);
    *state = {.source = finding.source, .place = finding.place, .first_row = finding.onset};
  }
  Verdict verdict{.visits = ++state->visits};
  state->place.value +=
      (finding.place.value - state->place.value) / static_cast<double>(state->visits);
  state->last_row = finding.onset;
  state->visiting = true;
  if (finding.onset > state->first_row) {
    verdict.share = std::min(
        static_cast<double>(state->rows) / static_cast<double>(finding.onset - state->first_row),
        1.0);
  }
  verdict.is_habit = state->is_normal || (state->visits >= fewest_for_habit &&
                                          verdict.share > context.constants->habit_share);
  verdict.is_new_habit =
      !std::exchange(state->is_habit, verdict.is_habit) && verdict.is_habit && !state->is_normal;
  if (verdict.is_habit) {
    const double patience =
        chance_stretch(std::max<std::uint64_t>(state->visits - 1, 1), context.surprise) *
        static_cast<double>(state->longest + Intake::shortest_stuck_run);
    const double least = state->is_normal ? context.constants->young_rows : 0;
    verdict.overdue_at =
        finding.onset + static_cast<std::uint64_t>(std::clamp(patience, least, 1e18));
  }
  return verdict;
}

void History::leave(Source source, std::uint64_t row) {
  for (State& state : states_of(source)) {
    if (!std::exchange(state.visiting, false) || row < state.last_row) continue;
    state.rows += row - state.last_row;
    state.longest = std::max(state.longest, row - state.last_row);
  }
}

void History::accept(Source source) {
  for (State& state : states_of(source)) state.is_normal = state.is_normal || state.visiting;
}

void History::change_columns(ColumnMap new_columns) {
  std::erase_if(states_, [&](const State& state) { return !moved(state.source, new_columns); });
  for (State& state : states_) state.source = moved(state.source, new_columns).value_or(Source());
  std::ranges::stable_sort(states_, {}, &State::source);
}

}  // namespace pairstream::drift
