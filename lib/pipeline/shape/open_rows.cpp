#include "pipeline/shape/open_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/remap.hpp"
#include "fields/shape.hpp"
#include "state/archive.hpp"

namespace pairstream::shape {
namespace {

/// A reading this many of its tag's intervals behind is not out of order: the clock was set back.
constexpr double intervals_out_of_order = 16;

/// The slack puts 0.3 in the fourth tick of 0.1, though their quotient is just under 3.
double tick_of(double clock, double every) { return std::floor(clock / every + 1e-6); }

double just_after(double position) {
  return std::isfinite(position) ? std::nextafter(position, HUGE_VAL) : 1;
}

}  // namespace

OpenRows::OpenRows(std::string_view key, const ShaperOptions& options)
    : key_(key), every_(options.every), holder_(0, options.hold), row_holder_(0, options.hold) {}

double OpenRows::own_position(double clock) const {
  return every_ ? tick_of(clock, *every_) : clock;
}

bool OpenRows::is_replay(const Reading& reading, std::size_t slot) const {
  if (!reading.sequence || *reading.sequence > sequence_) return false;
  if (std::isnan(reading.clock))
    return *reading.sequence < sequence_ ||
           (open_ > 0 && !std::isnan(rows_[open_ - 1].reported[slot]));
  const double position = own_position(reading.clock) + offset_;
  if (position <= closed_) return position <= latest_[slot];
  return std::any_of(rows_.begin(), rows_.begin() + open_, [&](const OpenRow& row) {
    return row.position == position && reading.clock <= row.reported[slot];
  });
}

bool OpenRows::is_set_back(std::size_t slot, double position) const {
  const double interval = holder_.interval(slot);
  const double behind = (latest_[slot] - position) * every_.value_or(1);
  return position <= closed_ && interval > 0 && behind > intervals_out_of_order * interval;
}

double OpenRows::position_of(const Reading& reading, std::size_t slot) {
  if (std::isnan(reading.clock)) {
    const bool fits = open_ > 0 && std::isnan(rows_[open_ - 1].reported[slot]) &&
                      rows_[open_ - 1].time == reading.time;
    return fits ? newest() : just_after(newest());
  }
  const double own = own_position(reading.clock);
  if (is_set_back(slot, own + offset_)) {
    const double offset = newest() + 1 - own;
    if (std::isfinite(offset)) offset_ = offset;
  }
  return own + offset_;
}

OpenRow& OpenRows::row_at(double position, const Reading& reading) {
  std::size_t index = open_;
  while (index > 0 && rows_[index - 1].position > position) --index;
  if (index > 0 && rows_[index - 1].position == position) return rows_[index - 1];

  if (open_ == rows_.size()) rows_.emplace_back();
  std::rotate(rows_.begin() + index, rows_.begin() + open_, rows_.begin() + open_ + 1);
  ++open_;
  OpenRow& row = rows_[index];
  row.position = position;
  row.clock = every_ ? tick_of(reading.clock, *every_) * *every_ : reading.clock;
  row.earliest = reading.clock;
  row.time = reading.time;
  row.values.assign(latest_.size(), missing);
  row.reported.assign(latest_.size(), missing);
  row.outcome = {};
  row.status = Status::running;
  row.reset_baseline = false;
  return row;
}

bool OpenRows::take(const Reading& reading, std::size_t slot, double value, ShaperSummary& counts) {
  const std::size_t before = open_;
  const double position = position_of(reading, slot);
  if (position <= closed_) {
    take_late(reading, slot, value, position, counts);
  } else {
    OpenRow& row = row_at(position, reading);
    if (reading.clock < row.earliest) {
      row.earliest = reading.clock;
      row.time = reading.time;
    }
    counts.replaced += reading.clock == row.reported[slot] ? 1 : 0;
    if (!(reading.clock < row.reported[slot])) {
      row.values[slot] = value;
      row.reported[slot] = std::isnan(reading.clock) ? position : reading.clock;
    }
    if (!std::isnan(reading.outcome.value)) row.outcome = reading.outcome;
    row.status = std::max(row.status, reading.status);
    row.reset_baseline |= reading.reset_baseline;
  }
  latest_[slot] = std::max(latest_[slot], position);
  sequence_ = std::max(sequence_, reading.sequence.value_or(sequence_));
  return open_ > before;
}

void OpenRows::take_late(const Reading& reading, std::size_t slot, double value, double position,
                         ShaperSummary& counts) {
  const bool is_news = position > latest_[slot];
  // A failure or removal must not be lost, so it gets a row of its own.
  if (is_news && reading.status > Status::stopped && std::isnan(value)) {
    row_at(just_after(closed_), reading).status = reading.status;
    ++counts.late;
  } else if (is_news && !std::isnan(value)) {
    counts.dropped += std::isnan(std::exchange(carried_[slot], value)) ? 0 : 1;
  } else {
    ++counts.dropped;
  }
}

bool OpenRows::is_waiting(const Tags& tags) const {
  const OpenRow& row = rows_.front();
  if (std::isnan(row.clock)) return false;
  for (std::size_t slot = 0; slot < latest_.size(); ++slot) {
    const bool in_row = !std::isnan(row.reported[slot]);
    // A key's first row has no known intervals, so wait for the tags that other keys have sent.
    if (closed_ == never ? !in_row && tags.is_shown(slot)
                         : holder_.is_overdue(slot, row.clock, in_row)) {
      return true;
    }
  }
  return false;
}

void OpenRows::close(OpenRow& row, ShaperSummary& counts) {
  std::swap(row, rows_.front());
  std::rotate(rows_.begin(), rows_.begin() + 1, rows_.begin() + open_--);
  closed_ = row.position;
  for (std::size_t slot = 0; slot < carried_.size(); ++slot) {
    if (std::isnan(carried_[slot])) continue;
    const double value = std::exchange(carried_[slot], missing);
    if (std::isnan(row.reported[slot])) {
      row.values[slot] = value;
      row.reported[slot] = row.position;
      ++counts.late;
    } else {
      ++counts.dropped;
    }
  }
}

void OpenRows::resize(std::size_t slots) {
  holder_.widen(slots);
  latest_.resize(slots, never);
  carried_.resize(slots, missing);
  for (OpenRow& row : rows_) {
    row.values.resize(slots, missing);
    row.reported.resize(slots, missing);
  }
}

void OpenRows::change_slots(ColumnMap slots) {
  holder_.change_columns(slots);
  remap(latest_, slots, never);
  remap(carried_, slots, missing);
  for (OpenRow& row : rows_) {
    remap(row.values, slots, missing);
    remap(row.reported, slots, missing);
  }
}

void OpenRow::persist(state::Archive& archive) {
  archive.field("position", position);
  archive.field("clock", clock);
  archive.field("earliest", earliest);
  archive.field("time", time);
  archive.field("values", values);
  archive.field("reported", reported);
  archive.field("outcome", outcome.value);
  archive.field("censored", outcome.censored);
  archive.field("status", status);
  archive.field("reset_baseline", reset_baseline);
}

void OpenRows::persist(state::Archive& archive) {
  archive.field("key", key_);
  archive.field("closed", closed_);
  archive.field("offset", offset_);
  archive.field("sequence", sequence_);
  archive.field("latest", latest_);
  archive.field("carried", carried_);
  std::vector<OpenRow> open(rows_.begin(), rows_.begin() + open_);
  archive.field("rows", open);
  const auto fits = [&](const std::vector<double>& values) {
    return values.size() == latest_.size() &&
           std::ranges::none_of(values, [](double value) { return std::isinf(value); });
  };
  archive.require(
      fits(carried_) && std::ranges::all_of(open, fits, &OpenRow::values) &&
          std::ranges::all_of(
              open, [&](const OpenRow& row) { return row.reported.size() == latest_.size(); }),
      "an unfinished row must have a finite value or none for each tag");
  if (archive.loading()) {
    open_ = open.size();
    rows_ = std::move(open);
    holder_.widen(latest_.size());
  }
  archive.field("held", holder_);
  std::size_t width = row_holder_.dimension();
  archive.field("width", width);
  archive.require(width <= max_dimension, "a row must not be too wide");
  if (archive.loading()) row_holder_.widen(width);
  archive.field("held_in_rows", row_holder_);
}

}  // namespace pairstream::shape
