#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "fit/fit_settings.hpp"
#include "input/shaped_rows.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/stream.hpp"

namespace pairstream::cli {

/// The whole input in memory. Entry i is row i + 1 as `run` numbers it, so a bad or stopped row
/// keeps its place, with no outcome.
class LoadedRows {
 public:
  /// With `keep_stream`, the rows also go through a stream as they would under `run`.
  LoadedRows(const FitSettings& settings, bool keep_stream);

  /// Says how the fit went. Throws InvalidInput if there is nothing to fit.
  [[nodiscard]] ExactFit fit() const;

  [[nodiscard]] Rows rows() const { return {readings_, columns_.size()}; }
  [[nodiscard]] bool has_outcome(std::size_t i) const;
  /// Empty unless its option was given and `keep_stream` was not.
  [[nodiscard]] std::string time(std::size_t i) const { return times_.empty() ? "" : times_[i]; }
  [[nodiscard]] std::string key(std::size_t i) const { return keys_.empty() ? "" : keys_[i]; }
  /// Saves and releases the stream that was kept, with `model` in place of its own.
  void save(const CheckpointFile& file, Ranker model);

 private:
  void follow_columns(const std::vector<std::string>& names);
  void take(const Observation& row, double weight);
  void add(const Observation& row, double weight);

  const FitSettings* settings_;
  bool keeps_labels_;
  std::size_t label_delay_;
  std::vector<std::string> columns_;
  std::vector<double> readings_;
  std::vector<double> outcomes_;
  std::vector<double> weights_;
  std::vector<std::string> times_;
  std::vector<std::string> keys_;
  /// For each key, the rows whose outcomes are yet to come. A bad row has no entry of its own.
  std::unordered_map<std::string, std::deque<std::optional<std::size_t>>> waiting_;
  std::optional<Stream> stream_;
  std::size_t unwatched_rows_ = 0;
};

}  // namespace pairstream::cli
