#pragma once

#include <functional>
#include <utility>

#include "row_loop.hpp"
#include "stream/pace.hpp"

namespace pairstream::cli {

/// The loop of a command that answers each row and keeps a model: it saves now and then while rows
/// arrive, and at the end. It never saves before there has been a good row.
class SavingLoop {
 public:
  /// `output` must outlive this.
  SavingLoop(Output& output, std::function<void()> save)
      : output_(&output), save_(std::move(save)) {}

  /// For the Reader.
  [[nodiscard]] PauseHandler pause_handler() {
    return [this, show = flush_and_show_progress(*output_, tally_)](const Pause& pause) {
      show(pause);
      saves_.run_if_due(tally_.rows(), [this] { save(); });
    };
  }

  /// Calls take(tally) for each row, then saves and says how many there were.
  template <class Take>
  void run(Reader& reader, Take take) {
    try {
      for_each_row(reader, *output_, tally_, [&] { take(tally_); });
    } catch (const UnreadableInput&) {
      save();  // Keep what came before it.
      throw;
    }
    save();
    say(tally_.summary());
  }

 private:
  static constexpr Pace::Seconds longest_wait{30};

  void save() const {
    if (tally_.has_good_row()) save_();
  }

  Output* output_;
  std::function<void()> save_;
  Tally tally_;
  Pace saves_{longest_wait};
};

}  // namespace pairstream::cli
