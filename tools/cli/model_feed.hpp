#pragma once

#include <optional>
#include <utility>

#include "output/table_writer.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/errors.hpp"
#include "row_loop.hpp"
#include "state_note.hpp"

namespace pairstream::cli {

/// The feed of `forecast` and of `pairs`: one line on standard output for each row, and a model
/// that is saved now and then and at the end, though never before there has been a good row.
template <class Model>
class ModelFeed : public Feed {
 public:
  void flush() override { standard_.flush(); }
  void keep_up() override {
    saves_.run_if_due(tally_->rows(), [this] { finish(); });
  }

  void finish() override {
    if (!file_ || !tally_->has_good_row()) return;
    standard_.sync();  // Each row that the checkpoint covers must be on the disk first.
    model_.set_note(note_.text());
    file_->write(model_.save());
  }

 protected:
  /// Without a `file`, nothing is saved.
  ModelFeed(RowLoop& loop, Model model, StateNote note, std::optional<CheckpointFile> file,
            Format format = Format::csv)
      : reader_(&loop.reader()),
        output_(standard_, format),
        model_(std::move(model)),
        note_(std::move(note)),
        tally_(&loop.tally()),
        file_(std::move(file)) {}

  void count_bad_row(const InvalidInput& error) {
    tally_->count_bad_row(note_.rows, reader_->line(), error.what());
  }

  Reader* reader_;
  Output standard_ = Output::standard();
  TableWriter output_;
  Model model_;
  StateNote note_;

 private:
  Tally* tally_;
  std::optional<CheckpointFile> file_;
  Pace saves_{Pace::Seconds(usual_checkpoint_seconds)};
};

}  // namespace pairstream::cli
