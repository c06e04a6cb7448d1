#include "stream/summary_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <utility>

#include "input/shaped_rows.hpp"
#include "output/console.hpp"
#include "pairstream/json.hpp"

namespace pairstream::cli {
namespace {

std::string model_line(const ModelSummary& model, std::uint64_t labelled) {
  const std::string rows = count_of(labelled, "labelled row");
  if (!model.concordance) return fmt::format("no concordance yet: no pair among {}", rows);
  const std::string lately =
      model.rolling_concordance ? fmt::format(" (lately {:.4f})", *model.rolling_concordance) : "";
  return fmt::format("concordance {:.4f}{} on {}, each scored before it was learned",
                     *model.concordance, lately, rows);
}

std::string history_line(const HistorySummary& history) {
  std::vector<std::string> parts;
  if (history.use == HistoryUse::used) {
    parts.push_back(
        history.gain
            ? fmt::format("history is used, and adds {:.4f} to the concordance in validation",
                          *history.gain)
            : "history is used");
  } else if (history.use == HistoryUse::unhelpful) {
    parts.emplace_back("history did not help in validation, so rows are scored alone");
  }
  if (history.unordered_rows > 0) parts.push_back(unordered_line(history.unordered_rows));
  return fmt::to_string(fmt::join(parts, "; "));
}

/// Lists only the counts that are not zero.
std::string rows_line(const StreamSummary& summary) {
  const StreamCounts& counts = summary.counts;
  std::vector<std::string> parts;
  for (const auto& [count, what] : std::initializer_list<std::pair<std::uint64_t, const char*>>{
           {counts.replayed, "replays skipped"},
           {counts.doubtful, "rows taken that may be replays"},
           {counts.restarts, "counter restarts"},
           {counts.stopped, "rows while stopped"},
           {counts.late, "rows from a life that had ended"},
           {counts.refused, "rows refused for want of memory"},
           {counts.failures, "failed"},
           {counts.removals, "removed"},
           {counts.unlearned_failures, "failures taught nothing"},
           {counts.unlearned_outcomes, "outcomes taught nothing"},
           {summary.pending, "rows pending a label"},
           {counts.expired, "rows expired without a label"},
           {counts.unmatched, "labels unmatched"},
           {summary.alerting, "under alert"},
           {counts.dropped_keys, "idle keys dropped"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, what));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string alarms_line(const StreamSummary& summary) {
  const std::uint64_t anomalies = summary.counts.anomalies;
  std::string line = fmt::format("{}, {} {}", count_of(summary.counts.drifts, "drift"),
                                 with_commas(anomalies), anomalies == 1 ? "anomaly" : "anomalies");
  if (summary.counts.repeats > 0) line += ", " + count_of(summary.counts.repeats, "repeat");
  if (summary.model) {
    line += fmt::format(", {}, {}", count_of(summary.counts.concept_drifts, "concept drift"),
                        count_of(summary.counts.influence_alarms, "influence alarm"));
  }
  return line;
}

std::string fleet_line(const StreamSummary& summary) {
  return fmt::format("{}: {} ready to see a drift, {} converging, {} not converging, {} stale",
                     count_of(summary.keys, "key"), summary.ready, summary.converging,
                     summary.not_converging, summary.stale);
}

std::string monitors_line(const KeySummary& stream) {
  std::string line =
      stream.ready ? "the drift monitor is ready" : "the drift monitor is not ready yet";
  if (stream.baseline_distance) {
    line += fmt::format("; distance from the baseline {:.2f}", *stream.baseline_distance);
  }
  return fmt::format("{}; convergence: {}", line, name(stream.convergence));
}

}  // namespace

std::string unordered_line(std::uint64_t rows) {
  return fmt::format("{} did not follow one another, and were scored alone", count_of(rows, "row"));
}

std::vector<std::string> summary_lines(const Stream& stream) {
  const StreamSummary summary = stream.summary();
  std::vector<std::string> lines{
      summary.model ? model_line(*summary.model, summary.counts.labelled) : "",
      summary.model ? history_line(summary.model->history) : "", rows_line(summary),
      alarms_line(summary),
      stream.fleet_options() ? fleet_line(summary) : monitors_line(stream.key_summary())};
  const std::vector<std::string> readings = reading_lines(summary.shape.value_or(ShaperSummary()));
  lines.insert(lines.begin(), readings.begin(), readings.end());
  std::erase(lines, "");
  return lines;
}

}  // namespace pairstream::cli
