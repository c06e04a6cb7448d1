#include "score/score_feed.hpp"

#include <utility>

#include "errors.hpp"

namespace pairstream::cli {

ScoreFeed::ScoreFeed(RowLoop& loop, ShapedRows input, bool has_tags, Scorer& scorer, Output& output)
    : reader_(&loop.reader()),
      tally_(&loop.tally()),
      scorer_(&scorer),
      output_(&output),
      input_(std::move(input)),
      has_tags_(has_tags),
      passed_(scorer.lines().find_columns(*reader_)),
      sensors_(input_.columns()),
      batches_([this](ScoreBatch& batch) { scorer_->score(batch, sensors_); },
               [this](const ScoreBatch& batch) { write(batch); }) {
  if (has_tags_) tally_->count_as("reading");
  describe_input(*reader_, input_.features());
}

void ScoreFeed::take() {
  try {
    input_.take(add_);
  } catch (const InvalidInput& error) {
    if (has_tags_) {
      tally_->count_bad_line(reader_->line(), error.what());
    } else {
      add({.key = input_.labels().key(), .time = input_.labels().time()}, error.what());
    }
  }
}

void ScoreFeed::add(const Observation& row, std::string_view fault) {
  ScoreBatch& batch = batches_.filling();
  batch.add(row, reader_->line(), fault);
  batch.pass(passed_.cells(*reader_));
  if (batch.full()) batches_.hand_over();
}

void ScoreFeed::write(const ScoreBatch& batch) {
  for (const std::size_t i : batch.bad_entries) {
    const RowBatch::Entry& entry = batch.entries()[i];
    tally_->count_bad_row(written_ + i + 1, entry.line, entry.fault);
  }
  written_ += batch.entries().size();
  output_->lines(batch.lines);
}

void ScoreFeed::flush() {
  batches_.drain();
  output_->flush();
}

void ScoreFeed::say_summary() const {
  for (const std::string& line : reading_lines(input_.shaper().summary())) say(line);
  scorer_->say_summary();
}

}  // namespace pairstream::cli
