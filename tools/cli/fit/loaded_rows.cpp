#include "fit/loaded_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "errors.hpp"
#include "output/console.hpp"
#include "stream/resume.hpp"

namespace pairstream::cli {
namespace {

double read_weight(Reader& reader, std::optional<Column> column) {
  if (!column) return 1;
  const double weight = reader.number(*column);
  if (std::isnan(weight) || weight < 0) reader.reject(*column, "but a weight must be 0 or more");
  return weight;
}

}  // namespace

LoadedRows::LoadedRows(const FitSettings& settings, bool keep_stream)
    : settings_(&settings),
      keeps_labels_(!keep_stream),
      label_delay_(settings.options().label_delay) {
  Reader reader(settings.stream.input);
  const std::optional<Column> weights = reader.claim_numbers("--weight", settings.weight);
  ColumnSettings columns = settings.stream.columns(settings.options());
  columns.features.may_come_later = true;
  columns.learns_from_order = label_delay_ > 0;
  ShapedRows input(reader, columns);
  describe_input(reader, input.features());
  columns_ = input.columns();
  // Only a stream can recognise replays, so --sequence needs one too.
  if (keep_stream || !settings.stream.roles.sequence.empty()) {
    stream_ = settings.stream.new_stream(input.schema());
  }

  const ShapedRows::Use use = [&](const Observation& row) {
    if (input.columns() != columns_) follow_columns(input.columns());
    take(row, read_weight(reader, weights));
  };
  Tally tally;
  if (columns.has_tags()) tally.count_as("reading");
  while (reader.next()) {
    tally.count_row();
    try {
      input.take(use);
    } catch (const InvalidInput& error) {
      if (columns.has_tags()) {
        tally.count_bad_line(reader.line(), error.what());
      } else if (!stream_ || !stream_->reject(reader.raw(), input.labels().key()).replayed) {
        add({.key = input.labels().key()}, 0);
        tally.count_bad_row(outcomes_.size(), reader.line(), error.what());
      }
    }
  }
  input.finish(use);
  tally.refuse_if_all_bad();
  const Features* features = input.features();
  if (columns_.empty() && features != nullptr) features->require_some();
  if (columns_.empty()) throw UnreadableInput("no tag had a number; see --value and --categories");
  if (stream_)
    note_columns(*stream_, features != nullptr ? features->history() : ColumnHistory(),
                 settings.stream);
  if (const std::string texts = reader.text_summary(); !texts.empty()) say(texts);
  say("read " + tally.summary());
  if (unwatched_rows_ > 0) {
    say(count_of(unwatched_rows_, "row") + " had no room for a key: fitted, but not monitored");
  }
  for (const std::string& line : reading_lines(input.shaper().summary())) say(line);
}

void LoadedRows::take(const Observation& row, double weight) {
  // The stream gets the row as it came, so that it skips replays and holds readings as `run` does.
  Observation as_sent = row;
  as_sent.readings = std::exchange(as_sent.fresh, {});
  try {
    if (stream_ && stream_->update(as_sent).replayed) return;
  } catch (const InvalidInput& error) {
    // The stream has no room for the key's monitors, which the fit does not need.
    if (stream_->reject(error.what(), row.key).replayed) return;
    if (unwatched_rows_++ == 0) say(error.what());
  }
  add(row, weight);
}

void LoadedRows::follow_columns(const std::vector<std::string>& names) {
  const std::vector<std::string> categories = settings_->options().shape.categories;
  std::vector<double> moved(outcomes_.size() * names.size(), missing);
  for (std::size_t j = 0; j < names.size(); ++j) {
    const std::size_t old = std::ranges::find(columns_, names[j]) - columns_.begin();
    const bool is_word = source_of(names[j], categories) != names[j];
    for (std::size_t i = 0; (is_word || old < columns_.size()) && i < outcomes_.size(); ++i) {
      moved[i * names.size() + j] = old < columns_.size() ? rows()[i][old] : 0;
    }
  }
  readings_ = std::move(moved);
  columns_ = names;
  if (stream_) stream_->change_columns(names);
}

void LoadedRows::add(const Observation& row, double weight) {
  const std::size_t index = outcomes_.size();
  readings_.insert(readings_.end(), row.readings.begin(), row.readings.end());
  readings_.resize((index + 1) * columns_.size(), missing);
  outcomes_.push_back(missing);
  weights_.push_back(weight);
  const LabelOptions& labels = settings_->stream.labels;
  if (keeps_labels_ && !labels.time.empty()) times_.emplace_back(row.time);
  if (keeps_labels_ && !labels.key.empty()) keys_.emplace_back(row.key);

  std::optional<std::size_t> owner = row.readings.empty() ? std::nullopt : std::optional(index);
  if (label_delay_ > 0) {
    auto& queue = waiting_[std::string(row.key)];
    queue.push_back(owner);
    if (queue.size() <= label_delay_) return;
    owner = queue.front();
    queue.pop_front();
  }
  if (owner) outcomes_[*owner] = row.outcome.value;
}

bool LoadedRows::has_outcome(std::size_t i) const { return !std::isnan(outcomes_[i]); }

void LoadedRows::save(const CheckpointFile& file, Ranker model) {
  if (!stream_) throw std::logic_error("the rows were loaded without a stream");
  stream_->adopt(std::move(model));
  Stream::save_to(file, std::move(*stream_));
  stream_.reset();
}

ExactFit LoadedRows::fit() const {
  ExactFit fit({rows(), outcomes_, weights_}, settings_->options().ranker,
               settings_->solver.applied_to({}));
  const FitSummary summary = fit.summary();
  say(fmt::format("fitted {} on {} {}: {} after {}", count_of(summary.rows, "row"),
                  summary.sampled ? "a sample of" : "all", count_of(summary.pairs, "pair"),
                  summary.converged ? "converged" : "NOT converged",
                  count_of(summary.iterations, "step")));
  say(fmt::format("loss {}, support {}, gamma {:.4g}, lambda {:.4g}, norm {:.6g}", summary.loss,
                  summary.support, summary.gamma, summary.regularization, summary.norm));
  if (!summary.converged) say("for the minimiser, raise --max-iterations or --regularization");
  return fit;
}

}  // namespace pairstream::cli
