#include "score/scorer.hpp"

#include "errors.hpp"
#include "output/console.hpp"
#include "stream/summary_text.hpp"

namespace pairstream::cli {

Scorer::Scorer(SavedModels& models, const LabelOptions& labels,
               const std::vector<std::string>& with, Output& output)
    : models_(&models), lines_(text_, {"row", "score", "rank"}, labels, with) {
  fmt::memory_buffer header;
  text_.take_lines(header);
  output.lines(header);
}

void Scorer::score(ScoreBatch& batch, std::span<const std::string> sensors) {
  for (RowBatch::Entry& entry : batch.entries()) {
    batch.prefetch_after(entry);
    Step step{.row = ++rows_};
    try {
      if (entry.fault.empty()) models_->answer(entry.observation, step);
      meter_.update(step.score, entry.observation.outcome.value);
    } catch (const InvalidInput& error) {
      entry.fault = batch.keep_text(error.what());
    }
    if (!entry.fault.empty()) batch.bad_entries.push_back(&entry - batch.entries().data());
    lines_.write(step, entry.observation, entry.passed, sensors);
  }
  text_.take_lines(batch.lines);
}

void Scorer::say_summary() const {
  if (const auto rows = models_->unordered_rows()) say(unordered_line(rows));
  if (const auto value = meter_.running()) say(fmt::format("concordance {:.4f}", *value));
}

}  // namespace pairstream::cli
