#include "forecast/accuracy_text.hpp"

#include <fmt/format.h>

#include "input/text.hpp"
#include "output/console.hpp"

namespace pairstream::cli {

void say_accuracy(const ForecasterSummary& summary, std::span<const std::string> columns,
                  bool with_intervals) {
  // With more columns than this, their lines would hide the other messages.
  constexpr std::size_t most_columns = 64;
  const auto covered = [&](std::optional<double> share) {
    return with_intervals && share ? fmt::format("; intervals held {:.1f}%", 100 * *share) : "";
  };
  say(fmt::format("learned from {}, with {} in time",
                  count_of(summary.regressor.learned, "transition"),
                  count_of(summary.gaps, "gap")));
  if (summary.replayed > 0) say(count_of(summary.replayed, "replay") + " skipped");
  for (std::size_t j = 0; j < columns.size() && columns.size() <= most_columns; ++j) {
    const ColumnAccuracy& column = summary.columns[j];
    if (column.naive_error == 0) continue;
    std::string line = fmt::format("  {}: error {:.4g}, last value {:.4g}", quote(columns[j]),
                                   column.error, column.naive_error);
    if (column.cycle && column.seasonal_error) {
      line += fmt::format(", seasonal naive {:.4g} (a cycle of {:.0f} rows)",
                          *column.seasonal_error, *column.cycle);
    }
    line += covered(column.coverage);
    if (column.glitches > 0) {
      line += fmt::format("; {} ignored", count_of(column.glitches, "wild reading"));
    }
    say(line);
  }
  if (!summary.error_ratio) {
    say("no column has varied, so there is no error to compare with repeating the last value");
    return;
  }
  say(fmt::format("root mean squared error is {:.3f} times that of repeating the last value{}",
                  *summary.error_ratio, covered(summary.coverage)));
  if (summary.seasonal_ratio) {
    say(
        fmt::format("where there is a cycle, it is {:.3f} times that of the seasonal naive "
                    "forecast, which repeats the last cycle",
                    *summary.seasonal_ratio));
  }
}

}  // namespace pairstream::cli
