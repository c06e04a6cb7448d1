#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "live/silence.hpp"
#include "output/output.hpp"
#include "output/score_lines.hpp"
#include "pace.hpp"
#include "pairstream/stream.hpp"
#include "report/report.hpp"
#include "stream/metrics.hpp"
#include "stream/saver.hpp"
#include "stream/settings.hpp"

namespace pairstream::cli {

/// Everything that `run` and `watch` write to, and the order in which it must be written: a
/// checkpoint only follows the scores and events that it covers, so after a crash a replay loses
/// none of them.
class Outlets {
 public:
  /// Takes the state file's lock and opens the rest, so that a wrong path fails before any row.
  /// `settings` is borrowed.
  explicit Outlets(const StreamSettings& settings);
  Outlets(const Outlets&) = delete;
  Outlets& operator=(const Outlets&) = delete;
  ~Outlets() = default;

  /// Once the roles of the columns are known: writes the header of the scores, if there are any.
  void begin_scores();
  /// One for each place that the scores go to.
  [[nodiscard]] std::span<ScoreLines> scores() { return scores_; }
  /// These three are null unless they were asked for.
  [[nodiscard]] Report* report() { return report_.get(); }
  [[nodiscard]] Journal* journal() { return saver_ ? &saver_->journal() : nullptr; }
  [[nodiscard]] MqttSession* broker() { return broker_.get(); }
  /// Whether there is a state, and input that could not be read again.
  [[nodiscard]] bool keeps_journal() const { return keeps_journal_; }
  /// Sets where the metrics start, once the checkpoint and the journal have been taken in.
  void resume_from(const Stream& stream) { first_counts_ = stream.counts(); }
  void write_event(std::string_view json);

  void flush();
  /// Between rows: saves, refreshes the report and does what `watch_over` does, whichever is due.
  void keep_up(Stream& stream);
  /// Refreshes the metrics, and looks for silence. `stream` is null until there is one.
  void watch_over(Stream* stream);
  /// Returns once everything is on the disk.
  void finish(const Stream& stream);

 private:
  void begin_save(const Stream& stream);
  void publish_metrics(const Stream* stream);
  /// In the order in which they are flushed.
  [[nodiscard]] std::vector<Output*> files();

  const StreamSettings* settings_;
  bool keeps_journal_;
  std::unique_ptr<MqttSession> broker_;
  std::unique_ptr<Saver> saver_;
  Output standard_ = Output::standard();
  std::optional<Output> events_;
  std::optional<Output> score_file_;
  std::optional<Output> score_topic_;
  LabelOptions labels_as_json_;
  std::vector<ScoreLines> scores_;
  std::optional<SilenceTimer> silence_;
  std::uint64_t stale_events_ = 0;
  StreamCounts first_counts_;
  std::unique_ptr<Report> report_;
  std::unique_ptr<Metrics> metrics_;
  Pace saves_;
  Pace reports_{Pace::Seconds(60)};
  Pace scrapes_{Pace::Seconds(0.05)};
};

}  // namespace pairstream::cli
