#pragma once

#include <functional>

#include "input/reader.hpp"
#include "output/console.hpp"
#include "pace.hpp"

namespace pairstream::cli {

/// What a command does with the rows of a RowLoop.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Takes the reader's row, which has been counted.
  virtual void take() = 0;
  /// No row will follow: takes any that it has kept back.
  virtual void end_input() {}
  /// Returns once each row that was taken has been written out.
  virtual void flush() = 0;
  /// After a flush, a few times a second: does any periodic work that is due, such as saving.
  virtual void keep_up() {}
  /// After the last flush: saves.
  virtual void finish() {}
};

/// The loop of every command that answers each row as it arrives. Output is flushed whenever the
/// input has to be waited for, and SIGINT and SIGTERM end the input.
class RowLoop {
 public:
  /// Waits for the first data row, and calls `while_waiting`, if given, for as long as it must.
  explicit RowLoop(const InputOptions& input, std::function<void()> while_waiting = {});
  RowLoop(const RowLoop&) = delete;
  RowLoop& operator=(const RowLoop&) = delete;

  [[nodiscard]] Reader& reader() { return reader_; }
  [[nodiscard]] Tally& tally() { return tally_; }

  /// Gives each row to `feed`, finishes it, and says how many there were. Throws UnreadableInput if
  /// all were bad, or if the input breaks off; what came before that is kept.
  void run(Feed& feed);
  /// Only the first of these steps.
  void take_rows(Feed& feed);

 private:
  void pause(const Pause& pause);

  std::function<void()> while_waiting_;
  Feed* feed_ = nullptr;
  Pace::Clock::time_point next_chores_;
  Reader reader_;  // Its constructor calls `pause`, which uses the members above.
  Tally tally_;
};

}  // namespace pairstream::cli
