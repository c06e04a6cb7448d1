#include "pipeline/learn/learn_stage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "adapt/refusals.hpp"
#include "models/rank/served_ranker.hpp"
#include "pipeline/take/fingerprint.hpp"
#include "pipeline/take/take_stage.hpp"

namespace pairstream::pipeline {
namespace {

/// A life's rows are learned in strides of about 0.618 of it, so that any few consecutive updates
/// cover the whole life.
constexpr std::size_t golden_stride = 79;
static_assert(std::gcd(golden_stride, LifeSample::most_rows) == 1, "each row must get its turn");

std::uint64_t waiting_name(std::string_view key, std::string_view id) {
  return hash_text(id, hash_text(key));
}

/// Passes one message to a model. There is a method for each way in which outcomes arrive. Each
/// changes its argument only after the model has learned, in case the model throws.
struct Delivery {
  const Observation& observation;
  MonitoredRanker& model;
  KeyState* machine;  ///< Null for an outcome whose key is gone.
  const AnswerOptions& options;
  Step& step;
  StreamCounts& counts;
  const Reporter& report;
  const Placing& placing;
  bool frozen;
  bool may_refuse;

  void count(std::uint64_t& total, std::uint64_t amount = 1) const {
    if (placing.threaded) {
      bump(total, amount);
    } else {
      total += amount;  // An atomic addition would be 2% of a row's cost.
    }
  }

  /// Fills in the step, and returns the row's history. A row of a life that has ended has none.
  [[nodiscard]] History answer(const RankerStep& alone) const {
    step.score = alone.score;
    step.rank = alone.rank;
    if (placing.late) return {};
    model.answer(observation.readings, machine->watch.anomaly().options().given, alone,
                 machine->answers, options, frozen, step);
    return machine->answers.recall.past();
  }

  /// Scores a row that has no outcome yet, and returns it in the form in which it is stored.
  HeldRow score(double age = 0) const {  // NOLINT(modernize-use-nodiscard)
    if (observation.readings.empty()) return {.age = age};
    const History history = answer(appraise(model.serving(), observation.readings));
    return {observation.readings, report.row, step.score, age, observation.time, history};
  }

  [[nodiscard]] RankerStep take(const HeldRow& row, Outcome outcome) const {
    const RankerStep alone = model.take(
        {row.readings, outcome, {row.row, report.key.value_or(""), row.time}}, frozen, report);
    count(counts.labelled);
    return alone;
  }

  void teach(const HeldRow& row, Outcome outcome) const {
    const RankerStep alone = take(row, outcome);
    model.judge(row.score, outcome);
    if (!frozen) model.answers().learn(model.serving(), row.history, alone, outcome);
  }

  void at_once(Outcome outcome) const {
    if (std::isnan(outcome.value)) {
      score();
    } else if (!observation.readings.empty()) {
      const RankerStep alone = take(
          {.readings = observation.readings, .row = report.row, .time = observation.time}, outcome);
      const History history = answer(alone);
      model.judge(step.score, outcome);
      const Scored given{step.score, step.rank, !history.empty() && machine->answers.recalled};
      if (!frozen) model.answers().learn(model.serving(), history, alone, given, outcome);
    } else if (observation.status != Status::stopped) {
      count(counts.unmatched);
    }
  }

  void after_delay(DelayLine& line) const {
    const HeldRow due = line.due();
    const bool labelled = !std::isnan(observation.outcome.value);
    all_or_nothing(may_refuse && labelled && due.row != 0, model, [&] {
      const HeldRow row = score();
      if (labelled && due.row != 0) teach(due, observation.outcome);
      line.push(row);
    });
    if (labelled != (due.row != 0)) count(labelled ? counts.unmatched : counts.expired);
  }

  void label_lot(WaitingRoom& room, std::uint64_t name) const {
    const std::vector<HeldRow> lot = room.rows(name);
    all_or_nothing(may_refuse && lot.size() > 1, model, [&] {
      for (const HeldRow& row : lot) teach(row, observation.outcome);
    });
    room.release(name);
  }

  void by_id(WaitingRoom& room, std::uint64_t name) const {
    if (!std::isnan(observation.outcome.value)) {
      at_once(observation.outcome);
      return;
    }
    const auto early = room.outcome(name);
    if (early) {
      at_once(*early);
    } else if (room.hold(name, score(placing.clock), placing.waiting_slots)) {
      count(counts.expired);
    }
    // An early outcome lasts until the key sends a row of another lot.
    std::uint64_t& early_lot = machine->unlabelled.early_lot;
    if (early_lot != 0 && early_lot != name) room.release_outcome(early_lot);
    early_lot = early ? name : 0;
  }

  void teach_life(const UnlabelledRows& unlabelled, bool failed) const {
    const HeldRows& rows = unlabelled.life.rows();
    std::vector<double> scores;
    for (std::size_t slot = 0; slot < rows.size() && !frozen; ++slot) {
      scores.push_back(steady_score(model.serving(), model.serving().score(rows[slot].readings)));
    }
    for (std::size_t turn = 0; turn < LifeSample::most_rows; ++turn) {
      const std::size_t slot = turn * golden_stride % LifeSample::most_rows;
      if (slot >= rows.size()) continue;
      const Outcome outcome = life_outcome(rows[slot].age, unlabelled.age, failed);
      std::ignore = take(rows[slot], outcome);
      model.judge(rows[slot].score, outcome);
    }
    if (frozen) return;
    model.answers().end(model.serving(), machine->answers,
                        {rows, scores, unlabelled.life.stride(), unlabelled.age, failed});
    if (failed && rows.size() == 0) count(counts.unlearned_failures);
  }

  void by_failure(UnlabelledRows& unlabelled) const {
    if (placing.late) {
      score();
      return;
    }
    unlabelled.grow_older(observation);
    const bool ends = has_ended(observation.status);
    all_or_nothing(may_refuse && ends, model, [&] {
      const HeldRow row = score(unlabelled.age);
      if (row.row != 0) unlabelled.life.offer(row);
      if (!frozen) model.answers().run(model.serving(), machine->answers, report.row, row);
      if (ends) teach_life(unlabelled, observation.status == Status::failed);
    });
    if (ends) unlabelled.life.clear();
  }
};

}  // namespace

LearnStage::LearnStage(std::size_t dimension, const PipelineOptions& options, bool model_per_key)
    : learning_(options.learning),
      delayed_(options.label_delay > 0),
      max_wait_(options.max_wait),
      waiting_(WaitingRoom(dimension)) {
  if (learning_ == Learning::none) return;
  // Built even if each key will have its own model, so that invalid options throw now.
  adopt(MonitoredRanker(dimension, options));
  if (model_per_key) model_.reset();
}

void LearnStage::adopt(MonitoredRanker model) {
  may_refuse_ = may_refuse_outcomes(model.serving());
  model_.emplace(std::move(model));
}

void LearnStage::count_unlearned(const Observation& observation, StreamCounts& counts) const {
  if ((frozen || learning_ != Learning::outcomes) && !std::isnan(observation.outcome.value)) {
    bump(counts.unlearned_outcomes);
  }
  if ((frozen || learning_ != Learning::failures) && observation.status == Status::failed) {
    bump(counts.unlearned_failures);
  }
}

void LearnStage::pass(const Observation& observation, Key* key, StreamCounts& counts,
                      const Reporter& report, const Placing& placing, const AnswerOptions& options,
                      Step& step) {
  count_unlearned(observation, counts);
  if (learning_ == Learning::none) return;
  auto& model = key != nullptr && key->model ? key->model : model_;
  KeyState* machine = key != nullptr ? &key->state.write() : nullptr;
  const bool follows = machine != nullptr && !placing.late && is_from_machine(observation);
  if (follows) machine->answers.arrive(observation);
  const auto delivery = [&] {
    return Delivery{observation, model->write(), machine, options, step,
                    counts,      report,         placing, frozen,  may_refuse_};
  };
  if (learning_ == Learning::failures) {
    delivery().by_failure(machine->unlabelled);
  } else if (delayed_) {
    delivery().after_delay(machine->unlabelled.delayed);
  } else if (observation.id.empty()) {
    delivery().at_once(observation.outcome);
  } else {
    WaitingRoom& room = waiting_.write();
    const std::uint64_t name = waiting_name(report.key.value_or(""), observation.id);
    if (!observation.readings.empty()) {
      delivery().by_id(room, name);
    } else if (!std::isnan(observation.outcome.value)) {
      if (model && room.count(name) > 0) {
        delivery().label_lot(room, name);
      } else {
        bump(counts.unmatched);
        room.hold_outcome(name, observation.outcome, placing.waiting_slots);
      }
    }
    if (max_wait_) bump(counts.expired, room.expire(placing.now, *max_wait_));
  }
  if (follows && (options.alert_above || machine->answers.alert.raised())) {
    (*model)->answers().alert(machine->answers, (*model)->serving(), options,
                              has_ended(observation.status), step, report);
  }
}

std::size_t LearnStage::awaiting(std::string_view key, std::string_view id) const {
  return waiting_->count(waiting_name(key, id));
}

void LearnStage::change_columns(ColumnMap columns) {
  if (model_) model_->write().change_columns(columns);
  waiting_.write().change_columns(columns);
}

void LearnStage::persist(state::Archive& archive) {
  archive.field("frozen", frozen);
  archive.field("waiting", waiting_);
  if (!model_) return;
  archive.field("model", *model_);
  if (archive.loading()) may_refuse_ = may_refuse_outcomes((*model_)->serving());
}

}  // namespace pairstream::pipeline
