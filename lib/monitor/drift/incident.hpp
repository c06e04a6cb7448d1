#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "monitor/drift/watchers.hpp"
#include "pairstream/events.hpp"
#include "state/archive.hpp"

namespace pairstream::drift {

/// The row at which something began that is `age` rows old at `row`.
[[nodiscard]] inline std::uint64_t onset_of(std::uint64_t age, std::uint64_t row) {
  return age < row ? row - age + 1 : 1;
}

/// The stream's time away from its first baseline. One change shows in many sensors and pairs, the
/// weaker ones later, and this is what makes one drift of it.
class Incident {
 public:
  explicit Incident(std::size_t dimension) : departed_(dimension) {}

  /// The drift to report, unless the changes all belong to the last one.
  [[nodiscard]] std::optional<DriftEvent> add(std::vector<Located> changes,
                                              const Watchers& watchers, std::uint64_t row);
  /// Ends it. Nothing to report if no sensor that is still watched had a part in it.
  [[nodiscard]] std::optional<RecoveredEvent> close();
  [[nodiscard]] bool open() const { return alarm_row_ != 0; }

  /// Requires: a checked map.
  void change_columns(ColumnMap columns);
  void persist(state::Archive& archive);

 private:
  [[nodiscard]] bool belongs_to_last_drift(const Finding& finding, std::uint64_t row) const;

  std::vector<std::uint8_t> departed_;  ///< One flag a column.
  std::uint64_t alarm_row_ = 0;         ///< Of the last drift, like the next two.
  std::uint64_t alarm_onset_ = 0;
  std::uint64_t findings_ = 0;
};

}  // namespace pairstream::drift
