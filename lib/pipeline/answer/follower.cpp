#include "pipeline/answer/follower.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/checks.hpp"
#include "pipeline/watch/roles.hpp"

namespace pairstream::pipeline {

Follower::Follower(ByteView checkpoint)
    : saved_(StreamState::load(checkpoint,
                               checkpoint_kind(checkpoint) == "fleet" ? "fleet" : "pipeline", {})),
      given_(column_roles(saved_.schema, saved_.options.given).given) {
  if (saved_.options.learning == Learning::none) {
    throw InvalidState("the checkpoint was saved by watch, so it has no model to score with");
  }
  if (const MonitoredRanker* model = saved_.learn.shared_model()) shared_model_.emplace(*model);
}

void Follower::configure(const AnswerOptions& options, bool history, bool watches) {
  options.validate();
  saved_.options.answers = options;
  history_ = history;
  watches_ = watches;
}

Follower::Followed& Follower::follow(std::string_view key) {
  const std::string name(key);
  if (const auto found = keys_.find(name); found != keys_.end()) return found->second;

  const std::size_t width = saved_.width();
  const PipelineOptions& options = saved_.options;
  // A pipeline's history is not used for a named key.
  Key* known = saved_.fleet || key.empty() ? saved_.find(key) : nullptr;
  auto* model = known != nullptr && known->model ? &*known->model : nullptr;
  if (shared_model_) model = &*shared_model_;
  if (model == nullptr) {
    throw InvalidInput(
        fmt::format("there is no model for the key \"{}\"", key.substr(0, quoted_key_bytes)));
  }
  // A file may give each row its own key, so forget all the keys at the memory cap.
  const std::size_t key_bytes =
      2 * (sizeof(Followed) + key.size() + KeyAnswers::bytes(width, options.history)) +
      (watches_ ? WatchStage::bytes(width, options) : 0);
  if (keys_.size() * key_bytes > saved_.fleet.value_or(FleetOptions()).max_bytes) keys_.clear();
  Followed followed{shape::Holder(width, options.shape.hold), {width, options.history}, model};
  if (known != nullptr) {
    followed = {known->state->holder, known->state->answers, model, has_ended(known->status)};
  }
  if (watches_) {
    followed.watch.push_back(
        known != nullptr ? known->state->watch
                         : WatchStage(width, options, column_roles(saved_.schema, options.given),
                                      saved_.pool.has_value()));
  }
  return keys_.emplace(name, std::move(followed)).first->second;
}

void Follower::pass(const Observation& observation, Step& step) {
  const bool scored = !observation.readings.empty() && observation.status != Status::stopped;
  if (scored) check_row(observation.readings, saved_.width());
  Followed& key = follow(observation.key);
  // A status may stay at "failed" until the repair.
  const bool new_life = key.ended && scored && !has_ended(observation.status);
  key.ended = has_ended(observation.status) || (key.ended && !new_life);
  if (new_life) {
    key.holder.reset();
    key.answers.begin_life();
  }
  if (watches_ && (new_life || observation.reset_baseline)) key.watch[0].reset_baseline();
  if (!history_) key.answers.recall.start_afresh();
  key.answers.arrive(observation);
  if (!scored) return;

  const Row held = observation.fresh.empty()
                       ? key.holder.update(observation.readings, observation.clock)
                       : observation.readings;
  MonitoredRanker& model = key.model->write();
  const std::uint64_t unordered = model.answers().summary().unordered_rows;
  model.answer(held, given_, appraise(model.serving(), held), key.answers, saved_.options.answers,
               /*frozen=*/true, step);
  unordered_rows_ += model.answers().summary().unordered_rows - unordered;
  if (watches_)
    watch(key.watch[0], observation.fresh.empty() ? observation.readings : observation.fresh, held,
          step);
}

void Follower::watch(WatchStage& stage, Row readings, Row held, Step& step) {
  std::vector<StreamEvent> unheard;
  anomaly::PoolAccess pool;
  if (saved_.pool) pool = [&shared = *saved_.pool]() -> anomaly::Pool& { return shared.write(); };
  stage.pass(readings, held, pool, {unheard, ++saved_.counts.rows, {}, {}}, step);
}

}  // namespace pairstream::pipeline
