#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "pairstream/stream.hpp"
#include "report/report.hpp"
#include "stream/row_batch.hpp"

namespace pairstream::cli {

/// A batch of `run` or `watch`, with what the stream made of it.
class StreamBatch : public RowBatch {
 public:
  /// Makes the run end with the stream's unfinished rows.
  void finish_rows() { finishes_rows_ = true; }
  /// Gives each row to the stream, and to the report if there is one. The rows that single readings
  /// finish become entries.
  void run(Stream& stream, Report* report);
  void clear();

  /// One for each entry.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  /// The readings that the stream refused, each with its line and the cause.
  [[nodiscard]] std::span<const std::pair<std::uint64_t, std::string_view>> refusals() const {
    return refusals_;
  }
  /// The stream's, at the end of the run. Rows only add columns, so it serves for all of them.
  [[nodiscard]] const Schema& schema() const { return schema_; }

 private:
  Step take(Entry& entry, Stream& stream);
  void run_readings(Stream& stream, Report* report);
  void add_rows(std::vector<RowStep> rows, const Stream& stream, Report* report);

  std::vector<Step> steps_;
  std::vector<std::pair<std::uint64_t, std::string_view>> refusals_;
  bool finishes_rows_ = false;
  Schema schema_;
};

}  // namespace pairstream::cli
