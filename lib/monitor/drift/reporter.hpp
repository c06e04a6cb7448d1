#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/drift/history.hpp"
#include "monitor/drift/sensor_watch.hpp"
#include "pairstream/events.hpp"

namespace pairstream::drift {

/// Turns findings into events. One change appears in many sensors and pairs, later in the weaker
/// ones, and this class merges them into one drift. It holds back what may be a habit or a
/// recovery.
///
/// Its events have no `row`, and their onsets count known-good rows too.
class Reporter {
 public:
  /// A finding that has not been reported yet.
  struct Waiting {
    Finding finding;
    std::uint64_t visits = 0;
    bool in_doubt = false;  ///< It is dropped if its source changes again before it is due.
    bool on_trial = false;  ///< In that case its state is taken as normal.
    bool is_habit = false;
  };

  /// Whether `report` has work to do even if there is no news.
  [[nodiscard]] bool is_due(std::uint64_t row) const { return row >= due_; }
  void report(const News& news, const SensorWatch& sensors, const Context& context,
              std::vector<Event>& events);
  /// Makes the waiting findings due, except habits and possible recoveries.
  void hurry();

  /// Whether a change of this source has been reported, and has not ended.
  [[nodiscard]] bool is_open(Source source) const;
  [[nodiscard]] bool at_baseline() const;

  /// Entry j is the new position of old column j.
  void change_columns(ColumnMap new_columns);

  void persist(state::Archive& archive, std::size_t dimension);

 private:
  void end_visit(Source source, std::uint64_t row);
  void add(const Finding& finding, bool on_trial, const Context& context,
           std::vector<Event>& events);
  [[nodiscard]] std::vector<Waiting> take_due(const Context& context);
  [[nodiscard]] bool is_part_of_last_alarm(const Waiting& waiting, const Context& context) const;
  void raise(std::vector<Waiting> due, const SensorWatch& sensors, const Context& context,
             std::vector<Event>& events);
  void mark_open(Source source);

  History history_;
  std::vector<Waiting> waiting_;
  std::vector<Source> open_;             ///< In order.
  std::vector<std::uint16_t> departed_;  ///< The sensors that a recovery will name, in order.
  std::uint64_t due_ = UINT64_MAX;
  std::uint64_t alarm_row_ = 0;  ///< Of the last alarm, like the next three; zero after a recovery.
  std::uint64_t alarm_onset_ = 0;
  bool alarm_crept_ = false;
  std::uint64_t pause_ = 0;  ///< Findings in this many rows after it are merged into one event.
};

}  // namespace pairstream::drift
