#include "monitor/drift/monitor.hpp"

#include <utility>

namespace pairstream::drift {
namespace {

/// Two blocks, so that an event waits three rows or so on average.
constexpr std::size_t drift_batch_rows = 2 * simd::block_rows;

}  // namespace

Monitor::Monitor(std::size_t width, const DriftOptions& chosen, const Constants& constants)
    : options(chosen),
      dimension(width),
      constants_(&constants),
      waiting_(width, drift_batch_rows),
      watches_(width, chosen, constants) {}

std::span<const Event> Monitor::update(Row row) {
  events_.clear();
  if (has_just_learned_) [[unlikely]] {
    has_just_learned_ = false;
    watches_.interrupt();  // The known-good rows may be from another day.
  }
  ++rows_;
  if (waiting_.add(row)) {
    watches_.update(waiting_.take(), /*known_good=*/false, events_);
    if (!ready_ || !events_.empty()) number_events();
  }
  return events_;
}

std::vector<Event> Monitor::finish() {
  events_.clear();
  if (has_just_learned_) return {};
  watches_.update(waiting_.take(), /*known_good=*/false, events_);
  watches_.finish(events_);
  number_events();
  return std::move(events_);
}

void Monitor::number_events() {
  if (!ready_ && watches_.armed()) {
    ready_ = true;
    events_.insert(events_.begin(), {0, ReadyEvent{pairstream::Monitor::drift}});
  }
  for (Event& event : events_) {
    event.row = rows_;
    drifts_ += std::holds_alternative<DriftEvent>(event.detail) ? 1 : 0;
    const auto renumber = [&](auto& detail) {
      if constexpr (requires { detail.onset; })
        detail.onset = onset_of(static_cast<double>(watches_.rows() + 1 - detail.onset), rows_);
    };
    std::visit(renumber, event.detail);
  }
}

void Monitor::learn(Rows rows) {
  std::vector<Event> unreported;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    has_just_learned_ = true;
    if (waiting_.add(rows[i])) watches_.update(waiting_.take(), /*known_good=*/true, unreported);
  }
}

void Monitor::reset_baseline() {
  watches_ = Watches(dimension, options, *constants_);
  waiting_ = RowBuffer(dimension, drift_batch_rows);
  ready_ = has_just_learned_ = false;
}

void Monitor::change_columns(ColumnMap columns) {
  Watches watches(columns.size(), options, *constants_);
  watches.inherit(watches_, columns);
  waiting_.change_columns(columns);
  watches_ = std::move(watches);
  dimension = columns.size();
}

DriftSummary Monitor::summary() const {
  DriftSummary summary = watches_.summary();
  summary.rows = rows_;
  summary.ready = ready_;
  summary.drifts = drifts_;
  return summary;
}

void Monitor::locate(Footprint& footprint) const {
  footprint.add(this, sizeof *this - (waiting_.fills_next() ? 0 : sizeof watches_));
  footprint.add(waiting_.next_use());
  if (waiting_.fills_next()) watches_.locate(footprint);
}

}  // namespace pairstream::drift
