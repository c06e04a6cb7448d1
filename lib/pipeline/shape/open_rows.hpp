#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "pairstream/shaper.hpp"
#include "pipeline/shape/holder.hpp"
#include "pipeline/shape/tags.hpp"

namespace pairstream::shape {

/// An unfinished row, to which readings may still be added.
struct OpenRow {
  double position = 0;  ///< Orders its key's rows: its time or tick, corrected for clock resets.
  double clock = missing;
  double earliest = missing;  ///< The clock of the reading that gave it `time`.
  std::string time;
  std::vector<double> values;    ///< By slot.
  std::vector<double> reported;  ///< When each slot was reported, or NaN.
  Outcome outcome;
  Status status = Status::running;
  bool reset_baseline = false;

  void persist(state::Archive& archive);
};

/// The unfinished rows of one key, in time order, and the values held from its finished rows.
class OpenRows {
 public:
  OpenRows(std::string_view key, const ShaperOptions& options);

  /// Puts `value` in its row, and counts it in `counts` if it is too late for that.
  /// Returns whether it began a row.
  bool take(const Reading& reading, std::size_t slot, double value, ShaperSummary& counts);
  /// Whether the sender's counter shows that the reading has been taken before.
  [[nodiscard]] bool is_replay(const Reading& reading, std::size_t slot) const;
  /// Whether the first row lacks a reading that may yet come.
  [[nodiscard]] bool is_waiting(const Tags& tags) const;
  /// Swaps the first row, with any late readings added, into `row`, whose memory is then reused.
  void close(OpenRow& row, ShaperSummary& counts);

  [[nodiscard]] std::size_t size() const { return open_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  /// For single readings, by slot; and for whole rows, by column.
  [[nodiscard]] Holder& holder() { return holder_; }
  [[nodiscard]] Holder& row_holder() { return row_holder_; }

  /// Makes room for this many slots. Call it before any use.
  void widen(std::size_t slots) {
    if (slots > latest_.size()) resize(slots);
  }
  void change_slots(ColumnMap slots);
  void persist(state::Archive& archive);

 private:
  static constexpr double never = -std::numeric_limits<double>::infinity();

  void resize(std::size_t slots);
  [[nodiscard]] double newest() const { return open_ > 0 ? rows_[open_ - 1].position : closed_; }
  [[nodiscard]] double own_position(double clock) const;
  [[nodiscard]] double position_of(const Reading& reading, std::size_t slot);
  [[nodiscard]] bool is_set_back(std::size_t slot, double position) const;
  OpenRow& row_at(double position, const Reading& reading);
  void take_late(const Reading& reading, std::size_t slot, double value, double position,
                 ShaperSummary& counts);

  std::string key_;
  std::optional<double> every_;
  Holder holder_;
  Holder row_holder_;
  std::vector<OpenRow> rows_;  // The first `open_` are open; the rest are kept for reuse.
  std::size_t open_ = 0;
  double closed_ = never;        // The position of the last finished row.
  double offset_ = 0;            // Keeps positions rising when the clock is set back.
  std::vector<double> latest_;   // The highest position of each slot's readings.
  std::vector<double> carried_;  // Late values, for the next row.
  std::int64_t sequence_ = std::numeric_limits<std::int64_t>::min();  // The highest.
};

}  // namespace pairstream::shape
