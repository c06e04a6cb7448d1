#include "pipeline/take/timed_spans.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pairstream::pipeline {

const TimedSpans::Span* TimedSpans::find(std::int64_t number, double clock) const {
  if (!(clock <= latest_)) return nullptr;
  const auto found =
      std::ranges::find_if(spans_, [&](const Span& span) { return span.holds(number, clock); });
  return found == spans_.end() ? nullptr : &*found;
}

bool TimedSpans::follows(const Span& before, const Span& after) const {
  // In a longer pause, the counter may have restarted or wrapped.
  const double most_steps = std::min(8.0, static_cast<double>(rows_) / 2);
  const double step = (latest_ - spans_.front().earliest) / static_cast<double>(rows_);
  const double pause = after.earliest - before.latest;
  return before.holed == 0 && after.holed == 0 && before.high < after.low &&
         before.high + 1 == after.low && pause >= 0 && pause <= std::fmax(tick_, most_steps * step);
}

void TimedSpans::add(std::int64_t number, double clock) {
  if (find(number, clock) != nullptr) return;
  ++rows_;
  if (clock > latest_) tick_ = std::fmin(tick_, clock - latest_);
  latest_ = std::fmax(latest_, clock);
  const Span row{number, number, clock, clock};
  if (!spans_.empty() && follows(spans_.back(), row)) {
    spans_.back().high = number;
    spans_.back().latest = clock;
    return;
  }
  const auto start = [](const Span& span) { return std::pair(span.earliest, span.low); };
  auto at = spans_.insert(std::ranges::upper_bound(spans_, start(row), {}, start), row);
  const auto join_next = [&](auto span) {
    if (span + 1 == spans_.end() || !follows(span[0], span[1])) return;
    *span = {span->low, span[1].high, span->earliest, span[1].latest};
    spans_.erase(span + 1);
  };
  join_next(at);
  if (at != spans_.begin()) join_next(at - 1);
}

void TimedSpans::shrink(std::size_t most) {
  close_narrowest_gaps(
      spans_, most,
      [](const Span& before, const Span& after) { return after.earliest - before.latest; },
      [](const Span& before, const Span& after) {
        return Span{std::min(before.low, after.low), std::max(before.high, after.high),
                    before.earliest, std::max(before.latest, after.latest), 1};
      });
}

void TimedSpans::persist(state::Archive& archive) {
  archive.records("spans", spans_, [](Span& span, auto visit) {
    visit("low", span.low);
    visit("high", span.high);
    visit("earliest", span.earliest);
    visit("latest", span.latest);
    visit("holed", span.holed);
  });
  const auto is_sound = [](const Span& span) {
    return std::isfinite(span.earliest) && std::isfinite(span.latest);
  };
  archive.require(std::ranges::all_of(spans_, is_sound), "a span's times must be finite");
  archive.field("latest", latest_);
  archive.field("tick", tick_);
  archive.field("rows", rows_);
}

}  // namespace pairstream::pipeline
