#include "stream/stream_batch.hpp"

#include "pairstream/errors.hpp"

namespace pairstream::cli {

Step StreamBatch::take(Entry& entry, Stream& stream) {
  const Observation& row = entry.observation;
  try {
    return entry.raw.empty() ? stream.update(row) : stream.reject(entry.raw, row.key);
  } catch (const InvalidInput& error) {
    entry.fault = keep_text(error.what());
    return stream.reject(entry.fault, row.key);
  }
}

void StreamBatch::run(Stream& stream, Report* report) {
  steps_.reserve(entries().size());
  for (Entry& entry : entries()) {
    prefetch_after(entry);
    const Step& step = steps_.emplace_back(take(entry, stream));
    if (report != nullptr && !step.replayed) report->add_row(stream, entry.observation, step);
  }
  run_readings(stream, report);
  if (schema_.columns != stream.schema().columns || schema_.target != stream.schema().target)
    schema_ = stream.schema();
}

void StreamBatch::run_readings(Stream& stream, Report* report) {
  for (const auto& [reading, line] : readings()) {
    try {
      add_rows(stream.update_tag(reading), stream, report);
    } catch (const InvalidInput& error) {
      refusals_.emplace_back(line, keep_text(error.what()));
    }
  }
  if (finishes_rows_) add_rows(stream.finish_rows(), stream, report);
}

void StreamBatch::add_rows(std::vector<RowStep> rows, const Stream& stream, Report* report) {
  for (RowStep& row : rows) {
    add(Observation{.key = row.key, .time = row.time}, 0);
    if (report != nullptr) {
      if (row.readings.size() != schema_.columns.size() && !row.readings.empty())
        report->set_columns(stream.schema().columns);
      row.readings.resize(row.readings.empty() ? 0 : stream.dimension(), missing);
      report->add_row(stream, {.readings = row.readings, .key = row.key, .time = row.time}, row);
    }
    steps_.push_back(std::move(row));
  }
}

void StreamBatch::clear() {
  RowBatch::clear();
  steps_.clear();
  refusals_.clear();
  finishes_rows_ = false;
}

}  // namespace pairstream::cli
