#include "pairstream/influence_monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/checks.hpp"
#include "fields/monitors.hpp"
#include "state/archive.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

/// A model's first rows all have a large influence, so they are left out of the tail.
constexpr std::uint64_t settling_rows = 128;
/// Rows from which the tail (the largest usual influence) is learned before the first alarm.
constexpr std::uint64_t tail_rows = 1024;
/// The tail is estimated from the maximum of each of this many periods of the stream.
constexpr std::size_t periods = 8;
/// Periods grow with the stream up to this length, so the tail is that of the last 65,536 rows.
constexpr std::uint64_t longest_period = 8192;
/// A threshold is this many times the tail. Single rows have a much heavier tail than bursts.
constexpr double row_margin = 8;
constexpr double burst_margin = 3;
/// A burst is measured over about this many rows, by the mean of the influences' fourth roots. Many
/// influential rows raise that mean, but one extreme row does not.
constexpr double burst_rows = 48;
/// Rows below both thresholds that end an alarm, so that one burst gives one event.
constexpr std::uint64_t calm_rows = 64;

}  // namespace

/// The largest values that one statistic has lately taken.
struct InfluenceTail {
  std::array<double, periods> peaks{};  ///< Newest first.
  double threshold = 0;

  /// Clipping at the threshold keeps one extreme value from hiding the next.
  void add(double value, bool clip) {
    peaks[0] = std::max(peaks[0], clip ? std::min(value, threshold) : value);
  }

  /// The second largest peak stands for the tail, since the largest may be a fault.
  void close_period(double margin) {
    auto sorted = peaks;
    std::swap(sorted[0], *std::ranges::max_element(sorted));
    threshold = std::min(margin * std::ranges::max(std::span(sorted).subspan(1)),
                         std::numeric_limits<double>::max());
    std::ranges::rotate(peaks, peaks.end() - 1);
    peaks[0] = 0;
  }
};

void InfluenceOptions::validate() const {
  require_between("top", static_cast<double>(top), 1, 10'000);
}

struct InfluenceMonitor::Impl {
  InfluenceOptions options;
  std::uint64_t calls = 0;
  std::uint64_t rows = 0;
  std::uint64_t alarms = 0;
  bool announced = false;
  std::uint64_t age = 0;  ///< Rows since the tail was begun.
  std::uint64_t period_end = settling_rows;
  std::uint64_t calm = calm_rows;
  std::uint64_t burst_start = 0;
  double mean_root = 0;
  double tail_root = 0;
  double excess = 0;
  std::array<InfluenceTail, 2> tails{};  ///< Of single rows and of bursts.
  std::vector<InfluentialRow> top;
  std::vector<Event> events;

  explicit Impl(const InfluenceOptions& chosen) : options(chosen) { options.validate(); }

  [[nodiscard]] bool ready() const { return age >= settling_rows + tail_rows; }
  [[nodiscard]] double burst_level() const { return mean_root * mean_root * mean_root * mean_root; }

  void add(double influence, std::uint64_t row) {
    auto& [single, burst] = tails;
    ++rows;
    const double clipped = ready() ? std::min(influence, single.threshold) : influence;
    const double root = std::sqrt(std::sqrt(clipped));
    mean_root += (root - mean_root) * (1 / burst_rows);
    // A burst begins where the rows' running excess over the usual tail was last zero.
    if (excess == 0) burst_start = row;
    excess = ready() ? std::max(0.0, excess + root - tail_root) : 0;
    if (ready()) judge(influence, row);
    if (++age <= settling_rows) return;
    single.add(influence, ready());
    burst.add(burst_level(), ready());
    if (age >= period_end) {
      single.close_period(row_margin);
      burst.close_period(burst_margin);
      tail_root = std::sqrt(std::sqrt(burst.threshold / burst_margin));
      period_end = age + std::clamp<std::uint64_t>(age / 4, settling_rows, longest_period);
    }
    if (ready() && !std::exchange(announced, true)) {
      events.push_back({row, ReadyEvent{Monitor::influence}});
    }
  }

  void judge(double influence, std::uint64_t row) {
    const auto& [single, burst] = tails;
    const bool wild = influence > single.threshold;
    if (!wild && burst_level() <= burst.threshold) {
      ++calm;
    } else if (std::exchange(calm, 0) >= calm_rows) {
      ++alarms;
      events.push_back({row, wild ? InfluenceEvent{row, influence, single.threshold}
                                  : InfluenceEvent{burst_start, burst_level(), burst.threshold}});
    }
  }

  void list(double influence, std::uint64_t row, const RowOrigin& origin) {
    if (top.size() == options.top) {
      if (influence <= top.back().influence) return;
      top.pop_back();
    }
    const auto place = std::ranges::find_if(
        top, [&](const InfluentialRow& entry) { return entry.influence < influence; });
    top.insert(place, {row, influence, std::string(origin.key), std::string(origin.time)});
  }

  void persist(state::Archive& archive) {
    archive.field("calls", calls);
    archive.field("rows", rows);
    archive.field("alarms", alarms);
    archive.field("announced", announced);
    archive.field("age", age);
    archive.field("stretch_end", period_end);
    archive.field("calm", calm);
    archive.field("burst_start", burst_start);
    archive.field("mean_root", mean_root);
    archive.field("tail_root", tail_root);
    archive.field("excess", excess);
    archive.records("tails", tails, [](InfluenceTail& tail, auto visit) {
      visit("peaks", tail.peaks);
      visit("threshold", tail.threshold);
    });
    archive.field("list", top);
    archive.require(top.size() <= options.top, "the list must be within its length");
  }
};

InfluenceMonitor::InfluenceMonitor(const InfluenceOptions& options)
    : impl_(std::in_place, options) {}

std::span<const Event> InfluenceMonitor::update(double influence, const RowOrigin& origin) {
  if (influence < 0 || std::isinf(influence)) {
    throw InvalidInput(
        fmt::format("an influence is {} but must be finite and not negative", influence));
  }
  impl_->events.clear();
  const std::uint64_t row = origin.row.value_or(++impl_->calls);
  if (influence > 0) {
    impl_->add(influence, row);
    impl_->list(influence, row, origin);
  }
  return impl_->events;
}

void InfluenceMonitor::reset_baseline() {
  impl_->age = 0;
  impl_->period_end = settling_rows;
  impl_->tails = {};
}

void InfluenceMonitor::reset() { *this = InfluenceMonitor(options()); }

const InfluenceOptions& InfluenceMonitor::options() const { return impl_->options; }

InfluenceSummary InfluenceMonitor::summary() const {
  const bool ready = impl_->ready();
  return {.rows = impl_->rows,
          .ready = ready,
          .threshold = ready ? std::optional(impl_->tails[0].threshold) : std::nullopt,
          .alarms = impl_->alarms,
          .top = impl_->top};
}

Bytes InfluenceMonitor::save() const { return state::save(*this); }

InfluenceMonitor InfluenceMonitor::load(ByteView bytes) {
  return state::load(bytes, InfluenceMonitor());
}

void persist(state::Archive& archive, InfluenceMonitor& monitor) { archive.configured(monitor); }

}  // namespace pairstream
