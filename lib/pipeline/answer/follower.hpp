#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "pipeline/stream_state.hpp"

namespace pairstream::pipeline {

/// Scores rows with a saved stream's models, continuing each key's history from the checkpoint. The
/// models learn nothing, and any keys are accepted, so a file may be scored repeatedly.
class Follower {
 public:
  /// Throws InvalidState with the cause.
  explicit Follower(ByteView checkpoint);

  /// Without `history`, each row is scored alone. Only if it `watches` do steps get their anomaly
  /// scores. Throws InvalidOptions.
  void configure(const AnswerOptions& options, bool history, bool watches);
  /// Fills in all but the step's number. Throws InvalidInput for a bad row, or a key with no model.
  void pass(const Observation& observation, Step& step);

  [[nodiscard]] const StreamState& saved() const { return saved_; }
  /// The rows that were scored without history because they were clearly out of order.
  [[nodiscard]] std::uint64_t unordered_rows() const { return unordered_rows_; }

 private:
  struct Followed {
    shape::Holder holder;
    KeyAnswers answers;
    Shared<MonitoredRanker>* model;
    bool ended = false;
    std::vector<WatchStage> watch{};  ///< One, if it is watched.
  };

  Followed& follow(std::string_view key);
  void watch(WatchStage& stage, Row readings, Row held, Step& step);

  StreamState saved_;
  std::vector<std::size_t> given_;
  bool history_ = true;
  bool watches_ = false;
  std::optional<Shared<MonitoredRanker>> shared_model_;
  std::unordered_map<std::string, Followed> keys_;
  std::uint64_t unordered_rows_ = 0;
};

}  // namespace pairstream::pipeline
