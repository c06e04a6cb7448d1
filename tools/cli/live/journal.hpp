#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "input/reader.hpp"
#include "io/descriptor.hpp"

namespace pairstream::cli {

/// The lines that a live source has given since the last checkpoint, in files beside the state.
///
/// A part is begun at each checkpoint. It is named STATE.journal.N, and holds a line with the
/// stream's progress at that checkpoint, the top of the input through its first row if it is CSV,
/// and then the lines. The top lets a part be read alone, in the layout that the input had.
class Journal {
 public:
  /// A part that grows past this size forces a checkpoint.
  static constexpr std::uint64_t part_bytes = std::uint64_t{64} << 20U;

  /// The state's lock must be held.
  explicit Journal(const std::string& state);

  /// What an earlier run took and did not save.
  struct Backlog {
    std::unique_ptr<Source> lines;
    bool repeats_first_row = false;  ///< Its first row is only there for the layout.
  };
  /// `progress` is that of the checkpoint that was loaded.
  [[nodiscard]] std::optional<Backlog> backlog(std::uint64_t progress) const;
  /// Keeps a backlog that cannot be read under another name, and returns that.
  std::string set_aside();

  /// The lines of `source`, each given only once it is in the journal. `this` must outlive it.
  [[nodiscard]] std::unique_ptr<Source> record(std::unique_ptr<Source> source);
  /// After a stop signal: writes what is left in the pipe to the journal.
  void drain();
  /// Remembers the header and the reader's row, to begin each part with. Later calls do nothing.
  void note_first_row(const Reader& reader);
  /// Between lines: those from now on follow a checkpoint with this progress.
  void begin_part(std::uint64_t progress);
  /// Call this once that checkpoint is on the disk.
  void drop_earlier_parts();
  /// Drops every part, since a checkpoint with this progress is on the disk.
  void restart(std::uint64_t progress);
  /// Syncs the part to the disk, at most once a second.
  void sync_if_due();

  [[nodiscard]] std::uint64_t part_size() const { return part_size_; }
  [[nodiscard]] std::uint64_t written() const { return written_; }

 private:
  class Recorder;

  void append(std::string_view lines);
  [[nodiscard]] std::string path_of(std::uint64_t part) const;
  [[nodiscard]] std::map<std::uint64_t, std::filesystem::path> parts() const;

  std::string stem_;
  std::uint64_t part_ = 0;
  std::uint64_t progress_ = 0;
  std::optional<io::Descriptor> file_;  ///< Opened by the part's first line.
  std::uint64_t part_size_ = 0;
  std::uint64_t written_ = 0;
  Recorder* recorder_ = nullptr;
  std::string top_;
  bool top_known_ = false;
  bool unsynced_ = false;
  std::chrono::steady_clock::time_point next_sync_;
};

}  // namespace pairstream::cli
