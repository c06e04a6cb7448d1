#pragma once

#include <future>
#include <memory>
#include <optional>
#include <span>

#include "output/console.hpp"
#include "output/score_writer.hpp"
#include "pairstream/stream.hpp"
#include "stream/field_watch.hpp"
#include "stream/observations.hpp"
#include "stream/outlets.hpp"
#include "stream/row_batch.hpp"

namespace pairstream::cli {

/// Carries each row from the reader, through the stream, to the outlets, in order.
///
/// While input flows, a second thread gives one batch of rows to the stream as this one writes the
/// batch before and reads the batch after. The results do not depend on where the batches end.
class Feed {
 public:
  /// `saved` is the stream to resume, if there is one.
  Feed(const StreamSettings& settings, Reader& reader, std::optional<Stream> saved,
       Outlets& outlets, std::optional<ScoreWriter> scores);

  /// Takes the reader's row.
  void take();
  /// Returns once each row that was taken has been written out.
  void flush();

  /// Only between `flush` and the next `take`.
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Tally& tally() { return tally_; }

 private:
  Stream new_stream(const StreamSettings& settings);
  void hand_over();
  void write_rows(RowBatch& batch);
  void write_events(std::span<const StreamEvent> events);
  void follow_columns();
  void note_columns();
  void announce(std::span<const FieldChange> changes);

  Reader* reader_;
  Outlets* outlets_;
  std::optional<ScoreWriter> scores_;
  ColumnHistory history_;
  Observations input_;
  Stream stream_;
  std::optional<FieldWatch> fields_;
  Tally tally_;
  std::uint64_t last_row_ = 0;  // Of the last row written; zero if that was a replay.
  std::unique_ptr<RowBatch> filling_ = std::make_unique<RowBatch>();
  std::unique_ptr<RowBatch> running_ = std::make_unique<RowBatch>();
  std::future<void> worker_;  // Last, so that it ends before what it uses does.
};

}  // namespace pairstream::cli
