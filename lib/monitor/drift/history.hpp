#pragma once

#include <cstdint>
#include <vector>

#include "monitor/drift/context.hpp"
#include "pairstream/rows.hpp"

namespace pairstream::drift {

/// The source's position after a change of columns, if it is still watched.
[[nodiscard]] std::optional<Source> moved(Source source,
                                          std::span<const std::optional<std::size_t>> new_columns);

/// The states that each source has entered after its changes, how often and for how long. It
/// distinguishes a new change, a repeated one, and a habit: a state that fills much of the time.
class History {
 public:
  struct State {
    Source source;
    Place place;
    std::uint64_t first_row = 0;
    std::uint64_t last_row = 0;  ///< At which the latest visit began.
    std::uint64_t visits = 0;
    std::uint64_t rows = 0;  ///< Of the visits that have ended, like `longest`.
    std::uint64_t longest = 0;
    bool visiting = false;
    bool is_habit = false;
    /// Always treated as a habit, since it occurred while the baseline was learned.
    bool is_normal = false;
  };

  /// What is known of the state that a change has led to.
  struct Verdict {
    std::uint64_t visits = 0;  ///< This one included.
    bool is_habit = false;
    bool is_new_habit = false;
    double share = 0;
    std::uint64_t overdue_at = 0;  ///< The row from which this visit is too long for the habit.
  };

  /// Ends the source's present visit, and begins one to the finding's place.
  Verdict enter(const Finding& finding, const Context& context);
  void leave(Source source, std::uint64_t row);
  /// Takes the state that the source is visiting as normal.
  void accept(Source source);

  /// Entry j is the new position of old column j.
  void change_columns(ColumnMap new_columns);

  void persist(state::Archive& archive, std::size_t dimension);

 private:
  [[nodiscard]] std::span<State> states_of(Source source);

  std::vector<State> states_;  ///< By source.
};

}  // namespace pairstream::drift
