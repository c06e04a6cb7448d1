#include "pipeline/take/sequence_filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace pairstream::pipeline {
namespace {

// Fingerprints are kept for the latest rows, which are the ones redelivered; for the first rows of
// each run, which reveal a restart; and for a sample of all the rest.
constexpr std::size_t latest_marks = 512;
constexpr std::size_t opening_marks = 8;
constexpr std::size_t spread_marks = 128;
constexpr std::size_t most_marks = 800;

constexpr std::size_t most_runs = 16;
/// Ranges kept for the live run and the one before it. They may exceed this by a quarter before
/// they are merged.
constexpr std::size_t live_ranges = 1024;
constexpr std::size_t old_ranges = 32;

/// Rows that are out of order, or sent twice, mostly arrive within this many rows of their place.
constexpr std::uint64_t usual_disorder = 64;

/// The size of the 8, 16 or 32-bit counter that is about to wrap at this number, or zero.
std::int64_t modulus_near(std::int64_t number) {
  for (const int bits : {8, 16, 32}) {
    const std::int64_t modulus = std::int64_t{1} << bits;
    if (number < modulus && number >= modulus - 4 * std::int64_t{bits}) return modulus;
  }
  return 0;
}

}  // namespace

std::uint64_t SequenceFilter::slack() const {
  return usual_disorder * std::clamp<std::uint64_t>(shortest_step_, 1, UINT64_MAX / usual_disorder);
}

bool SequenceFilter::matches_mark(std::int64_t number, const Fingerprint& print) {
  const auto mark = std::ranges::find_if(
      marks_, [&](const Mark& one) { return one.number == number && print.matches(one.print); });
  if (mark == marks_.end()) return false;
  if (taken_ - mark->place <= usual_disorder) {
    replay_left_ = 0;  // Any row that follows is either remembered or new.
  } else if (mark + 1 != marks_.end() && (mark + 1)->place - mark->place > 1) {
    // The rows in between may themselves have come twice.
    replay_left_ = std::max(replay_left_, 2 * ((mark + 1)->place - mark->place) + usual_disorder);
  }
  replay_number_ = replay_left_ > 0 ? number : 0;
  return true;
}

SequenceFilter::Recall SequenceFilter::recall(std::int64_t number, double clock) const {
  Recall known;
  const auto another_row = [&](const auto& is_there) {
    return std::ranges::any_of(
        marks_, [&](const Mark& mark) { return mark.number == number && is_there(mark); });
  };
  if (const TimedSpans::Span* span = spans_.find(number, clock)) {
    const bool whole = span->holed == 0;
    if (whole && another_row([&](const Mark& mark) { return span->holds(number, mark.clock); })) {
      known.contradicted = clock_trusted_;
    } else {
      // A row of the very latest time may be the first after a restart.
      const bool certain = whole && clock_trusted_ && clock < spans_.latest();
      known = {certain ? Taken::yes : Taken::perhaps, clock_trusted_};
      if (certain) return known;
    }
  }
  for (const CounterRun& run : runs_) {
    if (run.timed && clock_trusted_ && !std::isnan(clock)) continue;
    if (run.taken(number) == Taken::no) continue;
    const bool this_turn = run.turn == runs_.back().turn;
    if (run.id != 0 && another_row([&](const Mark& mark) { return mark.run == run.id; })) {
      known.contradicted |= this_turn;
    } else {
      known.taken = Taken::perhaps;
      known.this_turn |= this_turn;
    }
  }
  return known;
}

bool SequenceFilter::replay_goes_on(std::int64_t number, double clock) const {
  if (replay_left_ == 0) return false;
  const std::int64_t highest = runs_.back().highest();
  const bool could_be_next = number > highest && number_gap(highest, number) <= slack() / 8;
  const std::int64_t modulus = modulus_near(std::max(number, replay_number_));
  const std::uint64_t gap = number_gap(replay_number_, number);
  return clock < spans_.latest() || !could_be_next || gap <= slack() ||
         (modulus > 0 && gap + slack() >= static_cast<std::uint64_t>(modulus));
}

bool SequenceFilter::wraps(std::int64_t number) const {
  const std::int64_t modulus = modulus_near(runs_.back().highest());
  return modulus > 0 && number >= 0 && modulus_near(modulus - 1 - number) == modulus;
}

bool SequenceFilter::restarts(std::int64_t number, double clock, Recall known) const {
  const CounterRun& live = runs_.back();
  if (known.contradicted) return true;
  if (number > live.highest() || clock <= spans_.latest()) return false;
  // A number below all the others is a late first row, unless the run already has many rows.
  if (number < live.lowest() && !on_trial_) return taken_ - live.first_place > usual_disorder;
  return clock > spans_.latest() &&
         (live.taken(number) != Taken::no || number_gap(number, live.highest()) / 8 > slack());
}

CounterRun* SequenceFilter::run_for(std::int64_t number, double clock) {
  CounterRun& live = runs_.back();
  if (live.empty()) return &live;
  if (clock < spans_.latest()) return nullptr;
  if (runs_.size() > 1 && number > live.highest()) {
    CounterRun& before = runs_[runs_.size() - 2];
    const std::int64_t modulus = modulus_near(before.highest());
    const bool before_wrap = modulus > 0 && modulus_near(number) == modulus &&
                             number_gap(live.highest(), number) > number_gap(0, modulus / 2);
    if (before_wrap && before.taken(number) == Taken::no) return &before;
  }
  return &live;
}

void SequenceFilter::begin_run(std::uint32_t turn) {
  if (runs_.size() >= most_runs) {
    runs_[0].absorb(runs_[1]);
    runs_.erase(runs_.begin() + 1);
  }
  if (runs_.size() >= 2) runs_[runs_.size() - 2].shrink(old_ranges);
  CounterRun& run = runs_.emplace_back();
  run.id = ++last_id_;
  run.turn = turn;
  run.first_place = taken_;
}

void SequenceFilter::take(std::int64_t number, const Fingerprint& print, double clock) {
  std::uint32_t id = 0;
  if (CounterRun* run = run_for(number, clock)) {
    id = run->id;
    if (!run->empty() && number > run->highest()) {
      const std::uint64_t step = number_gap(run->highest(), number);
      shortest_step_ = shortest_step_ == 0 ? step : std::min(shortest_step_, step);
    } else if (run->taken(number) == Taken::yes) {
      // The run has two rows with this number, so a mismatch with either does not prove a restart.
      for (Mark& mark : marks_) {
        if (mark.number == number && mark.run == id) mark.run = 0;
      }
      id = 0;
    }
    run->add(number);
    run->timed &= !std::isnan(clock);
    const std::size_t most = run->timed ? old_ranges : live_ranges;
    if (run->ranges() > most + most / 4) run->shrink(most);
  }
  if (!std::isnan(clock)) spans_.add(number, clock);
  if (spans_.size() > live_ranges + live_ranges / 4) spans_.shrink(live_ranges);
  if (marks_.size() >= most_marks) thin_marks(latest_marks, spread_marks, opening_marks);
  marks_.push_back({number, taken_++, clock, print, id});
  replay_left_ = 0;
  replay_number_ = 0;
}

void SequenceFilter::thin_marks(std::size_t latest, std::size_t spread, std::size_t opening) {
  // The pitch only doubles, so the same marks survive each thinning.
  const std::uint64_t pitch = std::bit_ceil(std::min(taken_, UINT64_MAX / 2) / spread + 1);
  std::uint64_t cell = UINT64_MAX;
  std::erase_if(marks_, [&](const Mark& mark) {
    const auto opens = [&](const CounterRun& run) {
      return mark.place - run.first_place < opening;
    };
    return std::exchange(cell, mark.place / pitch) == mark.place / pitch &&
           taken_ - mark.place > latest && std::ranges::none_of(runs_, opens);
  });
}

bool SequenceFilter::is_replay(std::int64_t number, const Fingerprint& print, double clock,
                               Recall& known) {
  const bool by_time = clock_trusted_ && !std::isnan(clock);
  const auto may_hold = [&](const CounterRun& run) {
    return !(by_time && run.timed) && run.taken(number) != Taken::no;
  };
  if (spans_.find(number, clock) == nullptr && std::ranges::none_of(runs_, may_hold)) {
    return false;
  }
  if (matches_mark(number, print)) return true;
  known = recall(number, clock);
  if (known.taken == Taken::perhaps && replay_goes_on(number, clock_trusted_ ? clock : missing)) {
    replay_number_ = --replay_left_ > 0 ? number : 0;
    return true;
  }
  return known.taken == Taken::yes;
}

Admission SequenceFilter::admit(std::int64_t number, const Fingerprint& print, double clock) {
  if (runs_.empty()) {
    begin_run(0);
    take(number, print, clock);
    return {};
  }
  Recall known;
  if (is_replay(number, print, clock, known)) return {.replay = true};
  // Times that repeat, such as those since a boot, would make new rows look old.
  if (known.contradicted && clock <= spans_.latest()) clock_trusted_ = false;
  if (!clock_trusted_) clock = missing;

  Admission admission;
  CounterRun& live = runs_.back();
  const bool goes_on = number > live.highest();
  const bool late = clock < spans_.latest();
  if (known.contradicted && on_trial_ && goes_on && runs_.size() > 1) {
    admission.restart = {runs_[runs_.size() - 2].highest(), live.lowest()};
    ++live.turn;
  } else if (!late && wraps(number)) {
    begin_run(live.turn + 1);
  } else if (restarts(number, clock, known)) {
    admission.restart = {live.highest(), number};
    begin_run(live.turn + 1);
  } else if (known.taken == Taken::perhaps) {
    const bool fits_live_run = !goes_on || number_gap(live.highest(), number) <= slack();
    admission.doubtful = known.this_turn || !fits_live_run;
    admission.first_doubt = admission.doubtful && taken_ >= next_doubt_;
    if (admission.doubtful) next_doubt_ = taken_ + latest_marks;
    // Start a new run, so that it is not confused with the earlier row that had its number.
    if (!late && live.taken(number) != Taken::no) {
      begin_run(live.turn);
      on_trial_ = true;
    }
  }
  on_trial_ &= admission.doubtful;
  take(number, print, clock);
  return admission;
}

std::optional<std::int64_t> SequenceFilter::last() const {
  std::optional<std::int64_t> highest;
  for (const CounterRun& run : runs_) {
    if (run.turn == runs_.back().turn) highest = std::max(highest, std::optional(run.highest()));
  }
  return highest;
}

void SequenceFilter::shrink() {
  thin_marks(usual_disorder, spread_marks / 8, 1);
  marks_.shrink_to_fit();
  for (CounterRun& run : runs_) run.shrink(old_ranges);
  spans_.shrink(old_ranges);
}

std::size_t SequenceFilter::bytes() const {
  std::size_t total =
      sizeof(*this) + marks_.size() * sizeof(Mark) + spans_.size() * sizeof(TimedSpans::Span);
  for (const CounterRun& run : runs_) total += run.bytes();
  return total;
}

void SequenceFilter::persist(state::Archive& archive) {
  archive.field("runs", runs_);
  archive.records("marks", marks_, [](Mark& mark, auto visit) {
    visit("number", mark.number);
    visit("place", mark.place);
    visit("clock", mark.clock);
    visit("print", mark.print.lanes);
    visit("run", mark.run);
  });
  archive.field("timed", spans_);
  archive.field("taken", taken_);
  archive.field("last_id", last_id_);
  archive.field("shortest_step", shortest_step_);
  archive.field("next_doubt", next_doubt_);
  archive.field("on_trial", on_trial_);
  archive.field("clock_trusted", clock_trusted_);
  archive.field("replay_left", replay_left_);
  archive.field("replay_number", replay_number_);
}

}  // namespace pairstream::pipeline
