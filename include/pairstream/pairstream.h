#ifndef PAIRSTREAM_PAIRSTREAM_H
#define PAIRSTREAM_PAIRSTREAM_H

// The C interface to the pipeline and the fleet. docs/c.md is its manual, and stream.hpp states
// what each call means.
//
// A call that can fail returns a status and, unless `error` is null, writes the cause there. Texts
// end in a zero byte, and a null one stands for an empty one. Nothing passed in is kept. NaN is a
// missing value. Threads may share a fleet, except while its columns or options change, as new
// tags and words make them. A pipeline takes one writer or many readers.

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this file is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum pairstream_status {
  PAIRSTREAM_OK = 0,
  PAIRSTREAM_INVALID_INPUT = 1,    ///< A wrong width, an infinite value, a null pointer.
  PAIRSTREAM_INVALID_OPTIONS = 2,  ///< An option outside its range, or one that rules the call out.
  PAIRSTREAM_INVALID_STATE = 3,    ///< Bytes that are not a checkpoint of a pipeline or a fleet.
  // After the three errors above, nothing has changed. After these two, destroy the stream.
  PAIRSTREAM_OUT_OF_MEMORY = 4,
  PAIRSTREAM_INTERNAL_ERROR = 5
} pairstream_status;

/// Owned by the caller, not thread-local, because a runtime may move the caller between threads.
typedef struct pairstream_error {
  char message[512];
} pairstream_error;

/// A pipeline or a fleet.
typedef struct pairstream_stream pairstream_stream;

/// Values of pairstream_options.learning.
enum { PAIRSTREAM_LEARN_OUTCOMES = 0, PAIRSTREAM_LEARN_FAILURES = 1, PAIRSTREAM_LEARN_NONE = 2 };
/// Values of pairstream_options.kernel.
enum { PAIRSTREAM_GAUSSIAN = 0, PAIRSTREAM_LAPLACIAN = 1 };
/// Values of pairstream_batch.statuses.
enum {
  PAIRSTREAM_RUNNING = 0,
  PAIRSTREAM_STOPPED = 1,
  PAIRSTREAM_FAILED = 2,
  PAIRSTREAM_REMOVED = 3
};

typedef struct pairstream_schema {
  size_t dimension;            ///< Readings in a row.
  const char* const* columns;  ///< That many distinct names, or null for x1, x2, ...
  const char* target;          ///< The outcome's name.
} pairstream_schema;

/// Any option, by its keyword and as text: {"half_life", "1e4"}, {"kernel", "laplacian"}.
typedef struct pairstream_option {
  const char* name;
  const char* value;
} pairstream_option;

/// The common options as a struct, whose layout is fixed. Start from pairstream_default_options().
typedef struct pairstream_options {
  int32_t learning;
  int32_t kernel;
  size_t budget;          ///< Most rows in the support set; sets time and memory.
  double gamma;           ///< Zero lets the stream choose.
  double regularization;  ///< Zero lets the stream choose.
  double regularization_decay;
  double half_life;  ///< Learned rows after which a row counts half. Zero never forgets.
  const char* loss;  ///< Such as "hinge" or "log_cosh:2.5". Null is the logistic loss.
  uint64_t seed;
  double false_alarm_rows;  ///< Rows per false drift alarm, for each key.
  size_t label_delay;       ///< A row's outcome comes with its key's row this many later.
  size_t max_pending;       ///< Most rows that wait under an id.
  bool linear;              ///< Adds a bounded linear part to the kernel.
  bool relearn;             ///< After a concept drift, learn a new model beside the old one.
} pairstream_options;

/// Start from pairstream_default_fleet_options(). The last three limits are off at zero.
typedef struct pairstream_fleet_options {
  size_t max_bytes;     ///< A new key is refused once the keys would pass this.
  uint64_t stale_rows;  ///< A key silent for this many of the fleet's rows is stale.
  double stale_time;    ///< Likewise, in the units of the clock.
  uint64_t drop_rows;   ///< A key silent for this many is forgotten.
  bool model_per_key;
} pairstream_fleet_options;

/// A stream's results for one row.
typedef struct pairstream_step {
  uint64_t row;  ///< Counts from 1.
  double score;  ///< From before any learning.
  double rank;   ///< The share of the stream that scores lower.
  char* events;  ///< JSON Lines for pairstream_free(), or null if there are none, as is usual.
} pairstream_step;

/// Where a batch writes one output of its rows, such as "score": a value for each row.
typedef struct pairstream_output {
  const char* name;
  double* values;
} pairstream_output;

/// Rows, by column. Each array has an entry for each row, or is null.
typedef struct pairstream_batch {
  size_t rows;
  size_t width;            ///< The stream's dimension, or zero if the rows bring no readings.
  const double* readings;  ///< `rows` times `width` values, one row after another.
  const double* outcomes;
  const bool* censored;  ///< Where true, the outcome is only known to be that value or less.
  const char* const* keys;
  const char* const* times;  ///< Passed on to events and summaries.
  const double* clocks;      ///< The times as numbers, in any one unit.
  const int64_t* sequences;  ///< The senders' counters. A row that was already taken is skipped.
  const char* const* ids;    ///< Names under which rows wait for pairstream_label().
  const int32_t* statuses;
  /// Only for a stream with the option "categories": a word for each, one row after another.
  /// `width` then counts only the numeric sensors.
  const char* const* words;
} pairstream_batch;

/// Single readings, by column. Each array has an entry for each, and all but `tags` may be null.
typedef struct pairstream_readings {
  size_t count;
  const char* const* tags;
  const double* values;
  const char* const* words;  ///< In place of a value, for a category, a level or a status.
  const char* const* keys;
  const char* const* times;
  const double* clocks;  ///< Readings with equal clocks share a row.
  const int64_t* sequences;
} pairstream_readings;

/// A row that was made from single readings. Its texts live as long as the array that it is in.
typedef struct pairstream_row {
  uint64_t row;
  double score;
  double rank;
  double clock;
  const char* key;
  const char* time;
} pairstream_row;

const char* pairstream_version(void);
pairstream_options pairstream_default_options(void);
pairstream_fleet_options pairstream_default_fleet_options(void);

/// Creates a pipeline or a fleet with `count` options. Release it with pairstream_destroy().
/// The dimension may be zero, if the columns will come from tags.
pairstream_status pairstream_new(const pairstream_schema* schema, bool fleet,
                                 const pairstream_option* options, size_t count,
                                 pairstream_stream** result, pairstream_error* error);
/// The same from structs. Null options are the defaults.
pairstream_status pairstream_new_pipeline(const pairstream_schema* schema,
                                          const pairstream_options* options,
                                          pairstream_stream** result, pairstream_error* error);
pairstream_status pairstream_new_fleet(const pairstream_schema* schema,
                                       const pairstream_options* options,
                                       const pairstream_fleet_options* fleet,
                                       pairstream_stream** result, pairstream_error* error);
/// Cheap: the two share each part until one of them changes it.
pairstream_status pairstream_copy(const pairstream_stream* stream, pairstream_stream** result,
                                  pairstream_error* error);
/// Both accept null.
void pairstream_destroy(pairstream_stream* stream);
void pairstream_free(void* text_or_bytes);

/// Scores the row, passes it to the monitors and learns from it. A pipeline takes one key, or none.
pairstream_status pairstream_update(pairstream_stream* stream, const char* key,
                                    const double* readings, size_t width, double outcome,
                                    pairstream_step* step, pairstream_error* error);
/// Equals the loop over the rows, which are all checked first. `scores` and `ranks` receive a value
/// for each row, and `events` a text as in pairstream_step. Any of the three may be null.
pairstream_status pairstream_update_batch(pairstream_stream* stream, const pairstream_batch* batch,
                                          double* scores, double* ranks, char** events,
                                          pairstream_error* error);
/// The same, for `count` outputs of any name.
pairstream_status pairstream_update_into(pairstream_stream* stream, const pairstream_batch* batch,
                                         const pairstream_output* outputs, size_t count,
                                         char** events, pairstream_error* error);
/// Takes single readings. `rows` receives the `count` rows that are now finished, for
/// pairstream_free(), or null. New tags add columns, so no other call may be under way.
pairstream_status pairstream_update_tags(pairstream_stream* stream,
                                         const pairstream_readings* readings, pairstream_row** rows,
                                         size_t* count, char** events, pairstream_error* error);
/// The same at the end of the readings, for the unfinished rows. A checkpoint would keep them.
pairstream_status pairstream_finish_rows(pairstream_stream* stream, pairstream_row** rows,
                                         size_t* count, char** events, pairstream_error* error);
/// Gives its outcome to every row that waits under `id`.
pairstream_status pairstream_label(pairstream_stream* stream, const char* key, const char* id,
                                   double outcome, char** events, pairstream_error* error);
/// The same, and sets `met`, unless it is null, to the number of those rows.
pairstream_status pairstream_label_lot(pairstream_stream* stream, const char* key, const char* id,
                                       double outcome, uint64_t* met, char** events,
                                       pairstream_error* error);
/// Scores rows with the model that serves `key`, and changes nothing. `ranks` may be null.
pairstream_status pairstream_score(const pairstream_stream* stream, const char* key,
                                   const double* readings, size_t rows, size_t width,
                                   double* scores, double* ranks, pairstream_error* error);

/// Learns a new baseline from the rows that the key sends next.
pairstream_status pairstream_reset_baseline(pairstream_stream* stream, const char* key,
                                            pairstream_error* error);
/// Makes `columns` the sensors, in that order, and keeps what was learned from those that stay.
/// No other call on the stream may be under way, even on a fleet.
pairstream_status pairstream_change_columns(pairstream_stream* stream, const char* const* columns,
                                            size_t dimension, char** events,
                                            pairstream_error* error);
/// A frozen stream scores and monitors rows, but its models do not learn.
pairstream_status pairstream_freeze(pairstream_stream* stream, bool frozen,
                                    pairstream_error* error);
/// Changes "within", "alert_above" or "reasons", which may all change at any time.
pairstream_status pairstream_set_answers(pairstream_stream* stream,
                                         const pairstream_option* options, size_t count,
                                         pairstream_error* error);
/// Makes a fleet forget a key, if it knows it.
pairstream_status pairstream_drop(pairstream_stream* stream, const char* key,
                                  pairstream_error* error);

/// Zero for a null stream.
size_t pairstream_dimension(const pairstream_stream* stream);
/// Borrowed until the columns change or the stream is destroyed. Null past the last column.
const char* pairstream_column(const pairstream_stream* stream, size_t index);
/// These three return JSON for pairstream_free(). The first two give one object, and the last gives
/// a line for each key.
pairstream_status pairstream_summary(const pairstream_stream* stream, char** json,
                                     pairstream_error* error);
pairstream_status pairstream_key_summary(const pairstream_stream* stream, const char* key,
                                         char** json, pairstream_error* error);
pairstream_status pairstream_top(const pairstream_stream* stream, size_t count, bool lowest,
                                 char** json, pairstream_error* error);

/// The checkpoint that C++, Python and the command line use too. Pass it to pairstream_free().
pairstream_status pairstream_save(const pairstream_stream* stream, void** bytes, size_t* size,
                                  pairstream_error* error);
pairstream_status pairstream_load(const void* bytes, size_t size, pairstream_stream** result,
                                  pairstream_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
