#pragma once

#include <cstdint>

#include "input/labels.hpp"
#include "output/output.hpp"

namespace pairstream::cli {

/// The CSV that `run` and `score` write: row, score and rank, and the time and key where given.
class ScoreWriter {
 public:
  /// Writes the header. `output` must outlive this.
  ScoreWriter(Output& output, const LabelOptions& options)
      : output_(&output), has_time_(!options.time.empty()), has_key_(!options.key.empty()) {
    output.text("row").text("score").text("rank");
    if (has_time_) output.text("time");
    if (has_key_) output.text("key");
    output.end_row();
  }

  void write(std::uint64_t row, double score, double rank, std::string_view time,
             std::string_view key) {
    output_->count(row).number(score).number(rank);
    if (has_time_) output_->text(time);
    if (has_key_) output_->text(key);
    output_->end_row();
  }

 private:
  Output* output_;
  bool has_time_;
  bool has_key_;
};

}  // namespace pairstream::cli
