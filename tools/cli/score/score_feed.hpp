#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/shaped_rows.hpp"
#include "row_loop.hpp"
#include "score/scorer.hpp"
#include "stream/batch_ring.hpp"

namespace pairstream::cli {

/// The feed of `score`. It reads rows and writes lines, while the scorer works on a second thread.
class ScoreFeed final : public Feed {
 public:
  /// The references are borrowed.
  ScoreFeed(RowLoop& loop, ShapedRows input, bool has_tags, Scorer& scorer, Output& output);

  void take() override;
  void end_input() override { input_.finish(add_); }
  void flush() override;
  void say_summary() const;

 private:
  void add(const Observation& row, std::string_view fault);
  void write(const ScoreBatch& batch);

  Reader* reader_;
  Tally* tally_;
  Scorer* scorer_;
  Output* output_;
  ShapedRows input_;
  bool has_tags_;
  PassedColumns passed_;
  std::vector<std::string> sensors_;  // The second thread's copy.
  ShapedRows::Use add_ = [this](const Observation& row) { add(row, {}); };
  std::uint64_t written_ = 0;
  BatchRing<ScoreBatch> batches_;  // Last, so that its thread ends before the rest is destroyed.
};

}  // namespace pairstream::cli
