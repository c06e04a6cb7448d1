#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/observation.hpp"
#include "pairstream/regressor.hpp"

namespace pairstream {

struct ForecasterOptions {
  std::size_t lags = 3;     ///< Rows that a forecast is made from: the latest and those before it.
  std::size_t horizon = 1;  ///< How many rows ahead it looks.
  double coverage = 0.9;    ///< The share of readings that an interval should hold.
  /// A longer step of the clock is a gap. Empty: 1.5 times the key's usual step.
  std::optional<double> max_step{};
  /// A new key is refused once the keys would need more than this many bytes. A key whose cycles do
  /// not fit is forecast without them.
  std::size_t max_bytes = std::size_t{4} << 30U;
  /// Its inputs are the latest row and then each of the `lags` - 1 changes that led to it.
  RegressorOptions regressor{};
  bool path = false;  ///< Forecast every lead up to the horizon, for Forecaster::path.

  void validate() const;
  bool operator==(const ForecasterOptions&) const = default;
};

/// One value per column, NaN where there is none yet. It is borrowed from the forecaster, and valid
/// until the next call that is not const.
struct Forecast {
  Row value;
  Row lower;
  Row upper;
};

/// The forecasts made after one row. Row i of each part is for lead i + 1, that is, i + 1 rows
/// ahead. Borrowed as Forecast is.
struct ForecastPath {
  Rows value;
  Rows lower;
  Rows upper;
  double origin = missing;  ///< The clock at that row.
  double step = missing;    ///< The clock's usual step.

  [[nodiscard]] std::size_t size() const { return value.size(); }
  [[nodiscard]] Forecast operator[](std::size_t i) const { return {value[i], lower[i], upper[i]}; }
  /// The time that row i is for. NaN until the key's clock has advanced.
  [[nodiscard]] double clock(std::size_t i) const {
    return origin + static_cast<double>(i + 1) * step;
  }
};

/// Where a batch writes its forecasts. Each is empty, or has one value per reading of the batch.
struct ForecastOutput {
  std::span<double> value{};
  std::span<double> lower{};
  std::span<double> upper{};
};

/// The accuracy of one column's forecasts at the horizon, each made before its reading was seen.
struct ColumnAccuracy {
  std::uint64_t forecasts = 0;  ///< Forecasts compared with a reading, with no gap between.
  double error = 0;             ///< Root mean square.
  double naive_error = 0;       ///< Likewise, for repeating the last value.
  std::optional<double> coverage{};
  /// The length, in rows, of the column's cycle that gives the best seasonal naive forecast. That
  /// forecast repeats the value from the fewest whole cycles earlier that the horizon allows.
  std::optional<double> cycle{};
  std::optional<double> seasonal_error{};
  std::optional<double> seasonal_ratio{};  ///< error / seasonal_error, on the same rows.
  std::uint64_t glitches = 0;  ///< Readings that jumped and came back, and were ignored.

  bool operator==(const ColumnAccuracy&) const = default;
};

struct ForecasterSummary {
  std::uint64_t rows = 0;
  std::uint64_t gaps = 0;  ///< Found in the clock, or announced by interrupt().
  std::size_t keys = 0;
  /// error / naive_error, averaged over the columns that vary. Below 1 beats the last value.
  std::optional<double> error_ratio{};
  std::optional<double> coverage{};  ///< Averaged over the same columns.
  std::vector<ColumnAccuracy> columns{};
  RegressorSummary regressor{};            ///< Its `learned` counts transitions.
  std::optional<double> seasonal_ratio{};  ///< Averaged over the varying columns that have a cycle.
  std::uint64_t replayed = 0;              ///< Rows that were not admitted.

  bool operator==(const ForecasterSummary&) const = default;
};

/// Forecasts every column of a stream `horizon` rows ahead, or at each lead up to that, with an
/// interval.
///
/// A Regressor learns the change over the horizon from transitions (a row and the row `horizon`
/// later), and a linear correction adds the column's cycles. Cycles are detected in the stream; a
/// clock in Unix seconds also adds the day and the week. Each part is weighted by how much it has
/// helped recently.
///
/// All keys share one model, but a transition never joins two keys or crosses a gap in the clock. A
/// missing reading keeps its place in time, so the rows on either side of it are not treated as
/// adjacent. A reading that jumps far and comes straight back is a glitch, and is ignored.
///
/// Errors, batches and threads are as for Regressor.
class Forecaster {
 public:
  explicit Forecaster(std::size_t dimension, const ForecasterOptions& options = {});

  /// Takes the key's next row, and returns the forecast that was made for it `horizon` rows ago.
  /// `clock` is the row's time in any one unit; a long step or one backwards is a gap.
  /// Throws InvalidInput also for a new key past `max_bytes`.
  /// Cost: a Regressor's update and predict, and O(1) for each column and lead. No allocation
  /// between rebuilds but for a new key or a new cycle.
  Forecast update(Row row, std::string_view key = {}, double clock = missing);
  /// Consecutive rows of one key. `clocks` is empty or has one entry per row.
  void update(Rows rows, const ForecastOutput& output = {}, std::string_view key = {},
              std::span<const double> clocks = {});

  /// Whether the row is new, and so should go to `update`. Use it if the sender may repeat rows.
  /// The test uses the row's readings, key, time, clock and sequence, as a Stream's does. Throws as
  /// `update` does.
  [[nodiscard]] bool admit(const Observation& row);
  /// The same for the text of a row that could not be parsed, and so has no sequence number.
  [[nodiscard]] bool admit_rejected(std::string_view text);

  /// For the row `horizon` rows after the key's latest. All NaN for a key that has sent none.
  [[nodiscard]] Forecast forecast(std::string_view key = {}) const;
  /// For each of the `horizon` rows after it. Throws InvalidOptions unless the options have `path`,
  /// or the horizon is 1.
  [[nodiscard]] ForecastPath path(std::string_view key = {}) const;

  /// Announces a gap: the key's next row does not follow on from its last.
  void interrupt(std::string_view key = {});
  /// Forgets a key's recent rows, and keeps what the model learned from them. Returns whether the
  /// key was known.
  bool drop(std::string_view key);
  [[nodiscard]] bool contains(std::string_view key) const;
  void reset();

  /// The caller's own text, such as the names of the columns, kept with the checkpoint.
  void set_note(std::string note);
  [[nodiscard]] const std::string& note() const;

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const ForecasterOptions& options() const;
  [[nodiscard]] ForecasterSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static Forecaster load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
