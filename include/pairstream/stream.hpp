#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/answers.hpp"
#include "pairstream/checkpoint.hpp"
#include "pairstream/convergence_monitor.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/drift_monitor.hpp"
#include "pairstream/events.hpp"
#include "pairstream/observation.hpp"
#include "pairstream/ranker.hpp"
#include "pairstream/shaper.hpp"
#include "pairstream/summary.hpp"

namespace pairstream {

class CheckpointFile;

inline constexpr std::size_t max_key_bytes = 4096;

/// The names that events, summaries and checkpoints carry.
struct Schema {
  std::vector<std::string> columns{};  ///< One distinct name per reading.
  std::string target{};
  std::string note{};  ///< The caller's own text, kept with the checkpoint.
  /// The stream may begin with no columns, and get them later from tags or change_columns.
  bool open = false;
  /// A stream fills these in from its options. Events name a word's column by its category.
  std::vector<std::string> categories{};

  /// Columns named x1 to x`dimension`.
  [[nodiscard]] static Schema numbered(std::size_t dimension);
  bool operator==(const Schema&) const = default;
};

/// Where a stream's outcomes come from.
enum class Learning {
  outcomes,  ///< Observation::outcome, at once or late.
  failures,  ///< Observation::status. A higher score means an earlier failure.
  none,      ///< There is no model; the readings are only monitored.
};

struct PipelineOptions {
  Learning learning = Learning::outcomes;
  RankerOptions ranker{};
  double false_alarm_rows = 1e6;  ///< Rows per false drift alarm, for each key.
  bool relearn = true;            ///< After a concept drift, learn a new model beside the old one.
  /// A row's outcome arrives with the row that its key sends this many rows later.
  std::size_t label_delay = 0;
  /// A row that waits for its outcome under an id expires once this many later rows, of any key,
  /// have been stored under ids.
  std::size_t max_pending = 100'000;
  /// It also expires after this long, in the units of Observation::clock.
  std::optional<double> max_wait{};
  ShaperOptions shape{};
  /// A step's score also uses its key's earlier rows, if validation shows that this helps.
  bool history = true;
  AnswerOptions answers{};
  double anomaly_rows = 1e5;  ///< Rows per false anomaly, for each key.
  /// The columns that are operating conditions, such as load. They explain the other sensors, and
  /// raise no drift themselves.
  std::vector<std::string> given{};

  void validate() const;
  bool operator==(const PipelineOptions&) const = default;
};

struct FleetOptions {
  bool model_per_key = false;
  /// The memory cap, for the keys at their full size and the rows that wait for outcomes. At the
  /// cap, keys that have failed or been removed are evicted first, and then new keys are refused.
  std::size_t max_bytes = std::size_t{4} << 30U;
  std::optional<std::uint64_t> stale_rows{};  ///< A key silent for this many fleet rows is stale.
  std::optional<double> stale_time{};         ///< Likewise, in the units of Observation::clock.
  std::optional<std::uint64_t> drop_rows{};   ///< A key silent for this many is forgotten.
  /// A new key's first rows are scored against a baseline that the fleet shares.
  bool pool = true;

  void validate() const;
  bool operator==(const FleetOptions&) const = default;
};

/// Throws InvalidOptions, naming the first option that differs and both of its values.
void require_same(const PipelineOptions& saved, const PipelineOptions& wanted);
/// Only `model_per_key` and `pool` must match; Stream::set_fleet_options changes the rest.
void require_same(const FleetOptions& saved, const FleetOptions& wanted);

struct TopOptions {
  std::size_t count = SIZE_MAX;
  bool lowest = false;  ///< Lowest score first.
  bool ended = false;   ///< Also list the keys that have failed or been removed.
};

/// Where a batch writes one of the fields of Step, such as "score": a value for each row.
struct NamedOutput {
  std::string_view name;
  std::span<double> values;
};

/// The events that a late outcome raised.
struct Labelled : std::vector<StreamEvent> {
  std::uint64_t met = 0;  ///< Rows that were waiting for it.
};

/// A model and all its monitors behind one call. Build one as a Pipeline (one stream) or a Fleet
/// (many keys); they add no state, so a Stream holds either by value.
///
/// A call that throws has changed nothing. A copy is cheap, since the two share each part until one
/// of them changes it: to save without a pause, copy the stream and save the copy on another
/// thread.
class Stream {
 public:
  /// Scores the row, passes it to the monitors, and learns from any outcome that is now known.
  /// Throws InvalidInput for a wrong width, an infinite value, a key past the memory cap, or a
  /// pipeline's second key.
  Step update(const Observation& observation);
  /// Equals the loop over the rows, which are all checked first. `scores` and `ranks`, unless
  /// empty, receive one value per row (NaN for a replay). Returns the events of all the rows.
  std::vector<StreamEvent> update(std::span<const Observation> batch, std::span<double> scores = {},
                                  std::span<double> ranks = {});
  /// The same, for any outputs. Throws InvalidOptions, listing the names, for an unknown one.
  std::vector<StreamEvent> update_into(std::span<const Observation> batch,
                                       std::span<const NamedOutput> outputs);

  /// Takes one value of one tag, and returns the rows that a Shaper would now have finished.
  /// A new tag or word adds a column at the end, so no other thread may read schema() meanwhile.
  std::vector<RowStep> update_tag(const Reading& reading);
  /// Equals the loop over the readings.
  std::vector<RowStep> update_tags(std::span<const Reading> readings);
  /// Processes the unfinished rows; call it after the last reading. Without this call they stay
  /// pending, and a checkpoint keeps them.
  std::vector<RowStep> finish_rows();
  /// For a stream that has had only whole rows: says which tags are the outcome and the status.
  void name_tags(const std::string& target_tag, const std::string& status_tag);
  /// Call it after the last row: raises the changes that were held back to see whether they last.
  /// If the stream continues, they may be raised again.
  std::vector<StreamEvent> finish();
  /// The columns that are not words of categories.
  [[nodiscard]] std::vector<std::string> sensors() const;
  /// A row of sensors() and words as a row of columns, to score.
  [[nodiscard]] std::vector<double> encoded(Row readings,
                                            std::span<const std::string_view> words) const;

  /// Gives a row number to a row that the caller could not use. `text` is the row as received.
  /// During a replay it counts as a replayed row. Its key, if known, keeps `label_delay` aligned; a
  /// key that the memory cap has no room for is counted as refused, with an event.
  Step reject(std::string_view text = {}, std::string_view key = {});

  /// Gives its outcome to every row that waits under `id`; it takes no row number. If none waits,
  /// the outcome is counted as unmatched, and kept in case its rows are yet to come.
  Labelled label(std::string_view id, Outcome outcome, std::string_view key = {});
  /// Raises `stale` for each key in service that has sent nothing since that row. Call it on a
  /// timer to detect that the whole feed has stopped.
  std::vector<StreamEvent> mark_stale(std::uint64_t row);

  /// Gives the key's monitors rows that are known to be good. They raise no events and get no row
  /// numbers.
  void learn_baseline(Rows rows, std::string_view key = {});
  /// Learns a new baseline from the key's next rows. Throws InvalidInput for an unknown key.
  void reset_baseline(std::string_view key = {});

  /// Makes `columns` the stream's sensors, in that order. They are matched by name, after
  /// `renames`, which may rename the target too; what was learned from those that stay is kept.
  /// The words of categories stay. Returns the event, if any changed.
  std::vector<StreamEvent> change_columns(std::vector<std::string> columns,
                                          const std::vector<Rename>& renames = {});

  /// Replaces the shared model with `model`, such as an exact fit, and continues learning from it.
  /// Its options become the stream's. Throws InvalidInput for a wrong width, and InvalidOptions if
  /// there is no shared model.
  void adopt(Ranker model);

  /// A frozen stream scores, monitors and measures concordance, but its models do not learn.
  void freeze(bool frozen = true);
  [[nodiscard]] bool frozen() const;
  void set_note(std::string note);
  /// Changes a fleet's limits. Throws InvalidOptions for a pipeline, or if `model_per_key` or
  /// `pool` differs.
  void set_fleet_options(const FleetOptions& options);
  /// Throws InvalidOptions for a bad option.
  void set_answer_options(const AnswerOptions& options);
  void reset();

  /// The model that now serves `key`, frozen, for any number of threads to score. It is null if the
  /// stream has no model, or has one per key and does not know this key.
  [[nodiscard]] std::shared_ptr<const Ranker> snapshot(std::string_view key = {}) const;
  /// Scores the row, without its key's history, with the model that serves `key`. Changes nothing.
  /// NaN where snapshot() is null.
  [[nodiscard]] double score(Row row, std::string_view key = {}) const;
  /// `ranks` may be empty.
  void score(Rows rows, std::span<double> scores, std::span<double> ranks = {},
             std::string_view key = {}) const;

  [[nodiscard]] StreamCounts counts() const;
  /// As ShaperSummary::readings in summary(), but quick.
  [[nodiscard]] std::uint64_t readings_taken() const;
  /// As in summary(), but quick. With a model per key, the mean over the 16 keys last heard from.
  [[nodiscard]] std::optional<double> rolling_concordance() const;
  /// Cost: about a millisecond for each model.
  [[nodiscard]] StreamSummary summary() const;
  /// These four throw InvalidInput for an unknown key. The first gives each sensor's predicted
  /// reading for the key's latest row: NaN for a condition, and where there is no prediction.
  [[nodiscard]] std::vector<double> expected(std::string_view key = {}) const;
  [[nodiscard]] KeySummary key_summary(std::string_view key = {}) const;
  [[nodiscard]] DriftSummary drift_summary(std::string_view key = {}) const;
  [[nodiscard]] ConvergenceSummary convergence_summary(std::string_view key = {}) const;
  /// The keys by latest score, highest first; with no model, by recent anomaly score.
  [[nodiscard]] std::vector<KeySummary> top(const TopOptions& options = {}) const;

  /// These four take no lock. Do not call them while another thread changes the columns, the note
  /// or any option, or calls adopt or reset.
  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const PipelineOptions& options() const;
  /// Empty for a pipeline.
  [[nodiscard]] const std::optional<FleetOptions>& fleet_options() const;

  /// One checkpoint, of kind "pipeline" or "fleet", that holds everything.
  [[nodiscard]] Bytes save() const;
  /// Writes those bytes as `file.write` would, in pieces, so that a large fleet needs no room for
  /// them. Pass a copy, which is cheap; each of its keys is released once it is written.
  static void save_to(const CheckpointFile& file, Stream copy);
  /// Loads either kind; `own` is the loss, if that is the user's own. Throws InvalidState with the
  /// cause.
  [[nodiscard]] static Stream load(ByteView bytes, const Loss& own = {});

 protected:
  Stream(Schema schema, const PipelineOptions& options, const std::optional<FleetOptions>& fleet);
  Stream(ByteView bytes, std::string_view kind, const Loss& own);

  class Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
