#pragma once

#include <memory>
#include <optional>
#include <span>

#include "input/observations.hpp"
#include "input/tag_lines.hpp"
#include "pairstream/stream.hpp"
#include "row_loop.hpp"
#include "stream/batch_ring.hpp"
#include "stream/field_watch.hpp"
#include "stream/outlets.hpp"
#include "stream/stream_batch.hpp"

namespace pairstream::cli {

/// The feed of `run` and `watch`. It carries each row from the reader, through the stream, to the
/// outlets. While input flows, the stream works on a second thread, a batch at a time; the results
/// do not depend on where the batches end.
class StreamFeed final : public Feed {
 public:
  /// `saved` is the stream to resume, if there is one.
  StreamFeed(const StreamSettings& settings, RowLoop& loop, std::optional<Stream> saved,
             Outlets& outlets);

  void take() override;
  void end_input() override;
  void flush() override;
  void keep_up() override;
  void finish() override;

  /// Only between `flush` and the next `take`.
  [[nodiscard]] const Stream& stream() const { return stream_; }

 private:
  Stream begin_stream(std::optional<Stream>& saved);
  void take_row();
  void take_reading();
  void note_state();
  void write_rows(const StreamBatch& batch);
  void write_events(std::span<const StreamEvent> events, const Schema& schema);
  void show_columns(std::span<const StreamEvent> changes);
  void announce(std::span<const FieldChange> changes);

  const StreamSettings* settings_;
  Reader* reader_;
  Tally* tally_;
  Outlets* outlets_;
  ColumnHistory history_;
  std::unique_ptr<Observations> rows_;  // One of these two reads the lines.
  std::unique_ptr<TagLines> tags_;
  TagLines::Use add_reading_;
  PassedColumns passed_;
  // On a cache line of its own: the second thread reads it for each row, while this one writes.
  alignas(64) Stream stream_;
  alignas(64) std::optional<FieldWatch> fields_;
  std::uint64_t last_row_ = 0;      // Of the last row written; zero if that was a replay.
  BatchRing<StreamBatch> batches_;  // Last, so that its thread ends before what it uses does.
};

}  // namespace pairstream::cli
