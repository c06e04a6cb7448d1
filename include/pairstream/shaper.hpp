#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/observation.hpp"

namespace pairstream {

/// The most words that one category keeps. Any further ones share the column "NAME=(other)".
inline constexpr std::size_t max_categories = 32;
inline constexpr std::size_t max_tag_bytes = 1024;

struct ShaperOptions {
  /// Make a row for each tick of this length on the clock, from each tag's last reading in it.
  /// By default there is a row for each time.
  std::optional<double> every{};
  /// Carry a value forward (hold it) for this long, in clock units or else in rows. Zero holds
  /// nothing. By default it is five times the sensor's usual interval between readings.
  std::optional<double> hold{};
  /// A row that lacks an expected tag waits for it until its key has begun this many more rows.
  std::size_t wait_rows = 8;
  /// The tags or columns that hold words. Each word gets a column of 0 and 1, named "NAME=WORD".
  std::vector<std::string> categories{};
  std::vector<std::string> levels{};  ///< The outcome's words, lowest first.
  std::string target_tag{};           ///< The tag that is the outcome. It is never held.
  std::string status_tag{};           ///< The tag that is the status. It is never held.

  void validate() const;
  bool operator==(const ShaperOptions&) const = default;
};

/// One value of one tag, borrowed from the caller: `{.tag = "flow", .value = 3.2, .clock = t}`.
struct Reading {
  std::string_view tag{};
  double value = missing;  ///< NaN says that the tag has no value now.
  /// In place of `value`, for a category, a level or a status. For a numeric sensor, a word counts
  /// as a missing reading.
  std::string_view word{};
  std::string_view key{};
  std::string_view time{};  ///< Any text. A row takes the time of its earliest reading.
  /// Readings with equal clocks share a row. With none, a row ends at a new time or a repeated tag.
  double clock = missing;
  /// The sender's counter. With it, a reading that was already taken is skipped.
  std::optional<std::int64_t> sequence{};
  // These three describe the reading's row, for senders that attach them to each value.
  Outcome outcome{};
  Status status = Status::running;
  bool reset_baseline = false;
};

/// A whole row. It borrows from its Shaper, and is valid until the Shaper next changes.
struct ShapedRow {
  /// `readings` has the held values, for a model. `fresh` is NaN where they are held, for monitors.
  Observation observation{};
  bool new_columns = false;  ///< Shaper::columns() has grown for this row.
  /// The columns of words that no earlier row had.
  std::span<const std::size_t> new_categories{};
};

struct ShaperSummary {
  std::uint64_t readings = 0;
  std::uint64_t rows = 0;
  std::size_t waiting = 0;  ///< Rows that are not finished.
  std::size_t keys = 0;
  std::uint64_t late = 0;      ///< Readings that came after their row, and went into the next.
  std::uint64_t dropped = 0;   ///< Readings that came after their row, and went into none.
  std::uint64_t replaced = 0;  ///< Readings overwritten by another of the same tag and time.
  std::uint64_t words = 0;     ///< Text sent for a numeric sensor, such as "Comm Fail".
  std::uint64_t replayed = 0;  ///< Skipped since the shaper was built or loaded; never saved.

  bool operator==(const ShaperSummary&) const = default;
};

/// Builds complete numeric rows from single readings, from rows with slow sensors, and from words
/// (categorical values).
///
///     shaper.update({.tag = "flow", .value = 3.2, .key = "pump 7", .clock = t});
///     while (const ShapedRow* row = shaper.next()) use(shaper.columns(), row->observation);
///
/// Rows come out in the order in which they were begun, and each key's rows in time order. The
/// oldest is finished once some key has begun a second row, or later if it lacks an expected tag. A
/// call that throws has changed nothing. Memory is O(keys x tags x wait_rows).
class Shaper {
 public:
  /// `columns` are those known so far, and may be none. Throws InvalidOptions.
  explicit Shaper(const std::vector<std::string>& columns = {}, const ShaperOptions& options = {});

  /// Takes one reading; call `next` until it is null before the next one. Throws InvalidInput for
  /// an empty tag, one tag too many, an infinite number, or an unknown level or status.
  void update(const Reading& reading);
  /// Whether the reading is of a known tag, and `update` would not throw for it.
  [[nodiscard]] bool is_routine(const Reading& reading) const;
  /// The next row that is finished, or null.
  [[nodiscard]] const ShapedRow* next();
  /// At the end of the input: `next` now gives the unfinished rows too.
  void finish();

  /// Takes a row that has one reading for each of sensors(), and one word for each category, which
  /// is empty where it is missing. A sensor that was mostly missing from its start is held.
  [[nodiscard]] const ShapedRow& update(const Observation& row,
                                        std::span<const std::string_view> words = {});
  /// As update(row, words), but holds no values and leaves `fresh` empty.
  [[nodiscard]] const ShapedRow& encode(const Observation& row,
                                        std::span<const std::string_view> words);
  /// Throws what those two would throw for these readings and words.
  void check(Row readings, std::span<const std::string_view> words) const;
  /// Such a row encoded as columns(), without changing the shaper. An unknown word sets no column.
  [[nodiscard]] std::vector<double> encoded(Row readings,
                                            std::span<const std::string_view> words) const;

  /// The sensors and the words of the categories. New columns are appended.
  [[nodiscard]] const std::vector<std::string>& columns() const;
  [[nodiscard]] const std::vector<std::string>& sensors() const;
  /// Makes `sensors` the sensors, matched by name after `renames`. The categories stay.
  void change_columns(const std::vector<std::string>& sensors,
                      const std::vector<Rename>& renames = {});
  /// Sets those two options. Throws InvalidOptions if they differ and it has taken a reading.
  void name_tags(const std::string& target_tag, const std::string& status_tag);
  /// A frozen shaper adds no columns: it ignores unknown tags, and unknown words set no column.
  void freeze(bool frozen = true);

  [[nodiscard]] bool contains(std::string_view key) const;
  /// Forgets a key, with its unfinished rows.
  void drop(std::string_view key);
  /// Forgets every key and count. The columns stay.
  void reset();

  [[nodiscard]] const ShaperOptions& options() const;
  [[nodiscard]] ShaperSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static Shaper load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

/// Parses "failed", "removed", "stopped", "running" or "ok", ignoring case. The flags 1, "true" and
/// "yes" mean failed; 0, "false", "no" and an empty word mean running. Empty for any other word.
[[nodiscard]] std::optional<Status> status_named(std::string_view word);

/// The position of `word` among `levels`, matched exactly or else ignoring case; NaN if it is
/// empty. Throws InvalidInput if it is none of them.
[[nodiscard]] double level_of(std::string_view word, std::span<const std::string> levels);

/// The category that `column` belongs to, such as "mode" for "mode=eco", or else `column` itself.
[[nodiscard]] std::string_view source_of(std::string_view column,
                                         std::span<const std::string> categories);

}  // namespace pairstream
