#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <string>

#include "live/journal.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/stream.hpp"

namespace pairstream::cli {

/// A number that grows with each row and each single reading that a stream takes.
[[nodiscard]] std::uint64_t progress_of(const Stream& stream);

/// Holds the state file's lock, writes checkpoints on a thread of their own, and keeps
/// the journal in step with them.
class Saver {
 public:
  using Time = std::chrono::system_clock::time_point;

  /// Throws IoError if another process holds the file.
  explicit Saver(const std::string& path);

  /// Starts to save a copy of `stream` on another thread, once the last save is over.
  void begin(const Stream& stream);
  /// Whether a save is under way. Like `wait`, it throws IoError if the last one failed.
  [[nodiscard]] bool busy();
  void wait();

  [[nodiscard]] Journal& journal() { return journal_; }
  /// Of the last checkpoint that this has written.
  [[nodiscard]] const std::optional<StreamCounts>& saved_counts() const { return saved_counts_; }
  /// When the state that is now on the disk was current.
  [[nodiscard]] std::optional<Time> saved_at() const { return saved_at_; }

 private:
  CheckpointFile file_;
  Journal journal_;
  StreamCounts saving_counts_;
  std::optional<StreamCounts> saved_counts_;
  std::optional<Time> saved_at_;
  std::future<Time> saving_;  // Last, so that it ends before the lock does.
};

}  // namespace pairstream::cli
