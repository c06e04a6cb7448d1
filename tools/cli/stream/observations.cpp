#include "stream/observations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "errors.hpp"
#include "input/text.hpp"

namespace pairstream::cli {

Observations::Observations(Reader& reader, const StreamSettings& settings,
                           const ColumnHistory& history, bool needs_clock)
    : reader_(&reader),
      target_(reader.claim("--target", settings.roles.target)),
      status_(reader.claim("--status", settings.roles.status)),
      sequence_(reader.claim_numbers("--sequence", settings.roles.sequence)),
      id_(reader.claim("--id", settings.roles.id)),
      reset_(reader.claim("--reset", settings.roles.reset)),
      stopped_(reader.claim("--stopped", settings.roles.stopped)),
      labels_(reader, settings.labels),
      features_(reader, settings.features, history),
      needs_clock_(needs_clock) {
  if (!settings.learns) target_.reset();
  if (!target_) return;
  reader.require_numbers("--target", *target_);
  if (features_.uses(*target_)) {
    throw InvalidOptions(fmt::format("--features names the target, {}, which would score itself",
                                     quote(schema().target)));
  }
}

Observation Observations::read() {
  reader_->check_row();
  Observation row{.key = labels_.required_key(), .time = labels_.time(), .status = status()};
  row.reset_baseline = is_set(reset_);
  const bool is_event = row.status != Status::running || row.reset_baseline;
  complaint_.clear();
  // What a machine sends while it is off need not be numbers.
  if (row.status != Status::stopped) row.readings = readings(!is_event);
  if (target_) row.outcome = reader_->number(*target_);
  if (needs_clock_) row.clock = labels_.clock();
  if (id_) row.id = reader_->text(*id_);

  const bool brings_news = is_event || (!row.id.empty() && !std::isnan(row.outcome.value));
  if (brings_news && std::ranges::all_of(row.readings, [](double x) { return std::isnan(x); })) {
    row.readings = {};
  }
  if (sequence_ && !(row.readings.empty() && reader_->is_missing(*sequence_))) {
    row.sequence = read_integer(reader_->text(*sequence_));
    if (!row.sequence) reader_->reject(*sequence_, "but a sequence must be a whole number");
  }
  return row;
}

Row Observations::readings(bool needed) {
  try {
    return features_.read();
  } catch (const InvalidInput& error) {
    if (needed) throw;
    complaint_ = error.what();
    return {};
  }
}

Schema Observations::schema() const {
  return {.columns = features_.names(), .target = target_ ? reader_->names()[*target_] : ""};
}

/// Any word but false, no and off sets a column, and so does any number but zero.
bool Observations::is_set(std::optional<Column> column) const {
  if (!column || reader_->is_missing(*column)) return false;
  const std::string_view cell = trim(reader_->text(*column));
  return read_integer(cell) != 0 && !is_one_of(cell, "false no off f n");
}

Status Observations::status() const {
  const Status ordinary = is_set(stopped_) ? Status::stopped : Status::running;
  if (!status_ || reader_->is_missing(*status_)) return ordinary;
  const std::string_view word = trim(reader_->text(*status_));
  if (is_one_of(word, "failed")) return Status::failed;
  if (is_one_of(word, "removed")) return Status::removed;
  if (is_one_of(word, "stopped")) return Status::stopped;
  if (is_one_of(word, "running ok")) return ordinary;
  reader_->reject(*status_, "but a status is empty, running, stopped, failed or removed");
}

}  // namespace pairstream::cli
