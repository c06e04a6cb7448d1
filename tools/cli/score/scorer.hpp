#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "output/score_lines.hpp"
#include "pairstream/concordance.hpp"
#include "score/saved_models.hpp"
#include "stream/row_batch.hpp"

namespace pairstream::cli {

/// A batch of `score`, with its lines of output.
struct ScoreBatch : RowBatch {
  void clear() {
    RowBatch::clear();
    lines.clear();
    bad_entries.clear();
  }

  fmt::memory_buffer lines;
  std::vector<std::size_t> bad_entries;
};

/// The second thread's part of `score`: it scores rows and formats their lines, which together take
/// about as long as reading them. Aligned, so that it shares no cache line with the reader.
class alignas(64) Scorer {
 public:
  /// Writes the header to `output`. `models` and `labels` are borrowed.
  Scorer(SavedModels& models, const LabelOptions& labels, const std::vector<std::string>& with,
         Output& output);
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;

  /// Gives each entry a line, and a fault if it could not be scored.
  void score(ScoreBatch& batch, std::span<const std::string> sensors);
  void say_summary() const;

  [[nodiscard]] const ScoreLines& lines() const { return lines_; }

 private:
  SavedModels* models_;
  Output text_;
  ScoreLines lines_;
  std::uint64_t rows_ = 0;
  ConcordanceMeter meter_;
};

}  // namespace pairstream::cli
