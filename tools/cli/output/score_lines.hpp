#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fields/outputs.hpp"
#include "input/labels.hpp"
#include "output/table_writer.hpp"

// The lines that commands write about each row.
namespace pairstream::cli {

/// The cells for the time and the key, each where its option was given. Their names, by default.
inline TableWriter& write_labels(TableWriter& output, const LabelOptions& labels,
                                 std::string_view time = "time", std::string_view key = "key") {
  if (!labels.time.empty()) output.text(time);
  if (!labels.key.empty()) output.text(key);
  return output;
}

[[nodiscard]] bool asks_for(const std::vector<std::string>& with, std::string_view output);
/// `options`, set to give the outputs that --with names. Throws InvalidOptions if they cannot.
[[nodiscard]] PipelineOptions giving(const std::vector<std::string>& with, PipelineOptions options);

/// The columns of the input that --with copies to the output.
class PassedColumns {
 public:
  explicit PassedColumns(std::vector<Column> columns = {}) : columns_(std::move(columns)) {}

  /// Of the reader's row, valid until it moves.
  [[nodiscard]] std::span<const std::string_view> cells(const Reader& reader);

 private:
  std::vector<Column> columns_;
  std::vector<std::string_view> cells_;
};

/// A line for each row: some outputs of its Step, its time and key, and then what --with names,
/// which are more outputs or else columns of the input.
class ScoreLines {
 public:
  /// Writes the header. `with` holds lists of the form "a,b". `output` and `labels` are borrowed.
  ScoreLines(Output& output, const std::vector<std::string>& first, const LabelOptions& labels,
             const std::vector<std::string>& with = {}, bool shows_header = true);

  /// Throws InvalidOptions for a name that is neither an output nor a column.
  [[nodiscard]] PassedColumns find_columns(Reader& reader) const;
  /// `sensors` are the stream's columns.
  void write(const Step& step, const Observation& row, std::span<const std::string_view> passed,
             std::span<const std::string> sensors = {});

 private:
  void write_output(StepOutput field, const Step& step, std::span<const std::string> sensors);

  TableWriter output_;
  const LabelOptions* labels_;
  std::vector<StepOutput> first_;
  std::vector<std::optional<StepOutput>> later_;  ///< Empty for a column of the input.
  std::vector<std::string> column_names_;
};

}  // namespace pairstream::cli
