#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "pairstream/events.hpp"
#include "pipeline/take/counter_run.hpp"
#include "pipeline/take/fingerprint.hpp"
#include "pipeline/take/timed_spans.hpp"

namespace pairstream::pipeline {

struct Admission {
  bool replay = false;
  bool doubtful = false;     ///< It is accepted, though it may be a replay.
  bool first_doubt = false;  ///< It is the first doubtful row for a while.
  std::optional<RestartEvent> restart{};
};

/// Distinguishes one sender's new rows from replays, in bounded memory.
///
/// A row is a replay only if its fingerprint is remembered, or its number was already accepted with
/// the same time, or it follows a replayed row into a stretch whose fingerprints were discarded.
class SequenceFilter {
 public:
  /// The size of a key's filter on a link that loses few rows.
  static constexpr std::size_t usual_bytes = std::size_t{32} << 10U;

  /// `clock` is NaN if the row has none.
  Admission admit(std::int64_t number, const Fingerprint& print, double clock);
  /// The highest since the counter last began again.
  [[nodiscard]] std::optional<std::int64_t> last() const;
  /// Frees memory, keeping little more than is needed to detect a redelivery of the last rows.
  void shrink();
  [[nodiscard]] std::size_t bytes() const;
  void persist(state::Archive& archive);

 private:
  /// A row whose fingerprint is remembered.
  struct Mark {
    std::int64_t number = 0;
    std::uint64_t place = 0;  ///< Rows that were taken before it.
    double clock = missing;
    Fingerprint print;
    /// Its run's id. Zero unless it is that run's only row with its number.
    std::uint32_t run = 0;
  };
  /// What the runs know of a row that matches no fingerprint.
  struct Recall {
    Taken taken = Taken::no;
    bool this_turn = false;     ///< It may have been taken since the counter last began again.
    bool contradicted = false;  ///< Since then, a different row has had its number.
  };

  /// How far a number may be out of order.
  [[nodiscard]] std::uint64_t slack() const;
  [[nodiscard]] bool matches_mark(std::int64_t number, const Fingerprint& print);
  [[nodiscard]] Recall recall(std::int64_t number, double clock) const;
  [[nodiscard]] bool replay_goes_on(std::int64_t number, double clock) const;
  /// If the row is not a replay, leaves what is known of it in `known`.
  [[nodiscard]] bool is_replay(std::int64_t number, const Fingerprint& print, double clock,
                               Recall& known);
  [[nodiscard]] bool wraps(std::int64_t number) const;
  [[nodiscard]] bool restarts(std::int64_t number, double clock, Recall known) const;
  /// Null for a late row, which is recorded by its time only.
  [[nodiscard]] CounterRun* run_for(std::int64_t number, double clock);
  void begin_run(std::uint32_t turn);
  void take(std::int64_t number, const Fingerprint& print, double clock);
  void thin_marks(std::size_t latest, std::size_t spread, std::size_t opening);

  std::vector<CounterRun> runs_;  ///< The last is the live one.
  TimedSpans spans_;
  std::vector<Mark> marks_;  ///< In the order of arrival.
  std::uint64_t taken_ = 0;
  std::uint32_t last_id_ = 0;
  std::uint64_t shortest_step_ = 0;  ///< Zero until there has been one.
  std::uint64_t next_doubt_ = 0;     ///< The value of `taken_` from which another event is allowed.
  /// The live run began with a doubtful row. It becomes a restart if a later fingerprint differs.
  bool on_trial_ = false;
  bool clock_trusted_ = true;  ///< Until a restart has set it back.
  /// During a replay: how many more rows without fingerprints to skip, and the number last skipped.
  std::uint64_t replay_left_ = 0;
  std::int64_t replay_number_ = 0;
};

}  // namespace pairstream::pipeline
