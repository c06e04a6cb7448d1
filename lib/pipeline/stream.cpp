#include "pairstream/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/checks.hpp"
#include "fields/outputs.hpp"
#include "fields/text.hpp"
#include "io/replacement.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/pipeline.hpp"
#include "pipeline/stream_impl.hpp"

namespace pairstream {
namespace {

using pipeline::StreamState;

/// Outputs for whichever of the two spans is not empty.
std::vector<NamedOutput> scores_and_ranks(std::span<double> scores, std::span<double> ranks) {
  std::vector<NamedOutput> outputs;
  if (!scores.empty()) outputs.push_back({"score", scores});
  if (!ranks.empty()) outputs.push_back({"rank", ranks});
  return outputs;
}

/// Gives `stream` a batch of `size` rows that have been checked.
std::vector<StreamEvent> run_batch(auto& stream, std::size_t size, const auto& row_at,
                                   std::span<const NamedOutput> outputs, bool has_room = true) {
  std::vector<StepOutput> fields;
  for (const auto& [name, values] : outputs) {
    const std::optional<StepOutput> field = StepOutput::named(name);
    if (!field) refuse_field("output", name, field_names(Step()));
    check_count(fmt::format("the output {}", name), values.size(), size);
    fields.push_back(*field);
  }
  std::vector<StreamEvent> events;
  stream.update(
      size, row_at,
      [&](std::size_t i, Step&& step) {
        for (std::size_t k = 0; k < fields.size(); ++k)
          outputs[k].values[i] = fields[k].number(step);
        std::ranges::move(step.events, std::back_inserter(events));
      },
      has_room);
  return events;
}

}  // namespace

Stream::Stream(Schema schema, const PipelineOptions& options,
               const std::optional<FleetOptions>& fleet)
    : impl_(std::in_place, StreamState(std::move(schema), options, fleet)) {}

Stream::Stream(ByteView bytes, std::string_view kind, const Loss& own)
    : impl_(std::in_place, StreamState::load(bytes, kind, own)) {}

Step Stream::update(const Observation& observation) { return impl_->update(observation); }

std::vector<StreamEvent> Stream::update(std::span<const Observation> batch,
                                        std::span<double> scores, std::span<double> ranks) {
  return update_into(batch, scores_and_ranks(scores, ranks));
}

std::vector<StreamEvent> Stream::update_into(std::span<const Observation> batch,
                                             std::span<const NamedOutput> outputs) {
  return run_batch(
      *impl_, batch.size(), [&](std::size_t i) { return batch[i]; }, outputs, impl_->check(batch));
}

std::vector<RowStep> Stream::update_tag(const Reading& reading) {
  return impl_->update_tags({&reading, 1});
}

std::vector<RowStep> Stream::update_tags(std::span<const Reading> readings) {
  return impl_->update_tags(readings);
}

std::vector<RowStep> Stream::finish_rows() { return impl_->finish_rows(); }

void Stream::name_tags(const std::string& target_tag, const std::string& status_tag) {
  impl_->whole([&](StreamState& state) {
    Shaper named =
        state.shaping ? *state.shaper() : Shaper(state.schema.columns, state.options.shape);
    named.name_tags(target_tag, status_tag);
    state.options.shape = named.options();
    state.shaping.emplace(std::move(named));
  });
}

std::vector<StreamEvent> Stream::finish() {
  return impl_->whole([&](StreamState& state) {
    std::vector<StreamEvent> events;
    for (const auto* entry :
         state.keys_where([](const auto& key) { return !pipeline::has_ended(key.status); })) {
      pipeline::KeyState& machine = state.find(entry->first)->state.write();
      machine.watch.finish(
          {events, entry->second.last_row, state.label_of(entry->first), machine.last_time});
    }
    impl_->count(events);
    return events;
  });
}

std::vector<std::string> Stream::sensors() const {
  return impl_->whole([](const StreamState& state) {
    return state.shaper() != nullptr ? state.shaper()->sensors() : state.schema.columns;
  });
}

std::vector<double> Stream::encoded(Row readings, std::span<const std::string_view> words) const {
  return impl_->whole([&](const StreamState& state) {
    if (state.shaper() != nullptr) return state.shaper()->encoded(readings, words);
    return Shaper(state.schema.columns).encoded(readings, words);
  });
}

Step Stream::reject(std::string_view text, std::string_view key) {
  return impl_->reject(text, key);
}

Labelled Stream::label(std::string_view id, Outcome outcome, std::string_view key) {
  return impl_->label(id, outcome, key);
}

std::vector<StreamEvent> Stream::mark_stale(std::uint64_t row) {
  return impl_->whole([&](StreamState& state) {
    std::vector<StreamEvent> events;
    state.mark_stale([&](const pipeline::Key& key) { return key.last_row <= row; },
                     {events, state.counts.rows, {}, {}});
    return events;
  });
}

void Stream::learn_baseline(Rows rows, std::string_view key) {
  impl_->whole([&](StreamState& state) {
    check_rows(rows, state.dimension());
    pipeline::Key& owner = state.find_or_add(key);
    owner.state.write().watch.learn_baseline(rows);
    state.keep_within_cap(key, owner);
    state.primed = true;
  });
}

void Stream::reset_baseline(std::string_view key) {
  impl_->whole([&](StreamState& state) {
    (void)state.known(key);
    state.find(key)->state.write().watch.reset_baseline();
    state.find(key)->state.write().answers.recall.start_afresh();
  });
}

std::vector<StreamEvent> Stream::change_columns(std::vector<std::string> columns,
                                                const std::vector<Rename>& renames) {
  return impl_->whole([&](StreamState& state) {
    std::vector<StreamEvent> events;
    if (auto event = state.change_columns(std::move(columns), renames)) {
      pipeline::Reporter{events, state.counts.rows + 1, {}, {}}(std::move(*event));
    }
    return events;
  });
}

void Stream::adopt(Ranker model) {
  impl_->whole([&](StreamState& state) {
    if (!state.learn.shares_model())
      throw InvalidOptions("the stream has no shared model to replace");
    if (model.dimension() != state.dimension()) {
      throw InvalidInput(fmt::format("the model has {} columns but the stream has {}",
                                     model.dimension(), state.dimension()));
    }
    state.options.ranker = model.options();
    state.primed = true;
    state.learn.adopt(pipeline::MonitoredRanker(std::move(model), state.options));
  });
}

void Stream::freeze(bool frozen) {
  impl_->whole([&](StreamState& state) { state.learn.frozen = frozen; });
}

bool Stream::frozen() const {
  return impl_->whole([](const StreamState& state) { return state.learn.frozen; });
}

void Stream::set_note(std::string note) {
  impl_->whole([&](StreamState& state) { state.schema.note = std::move(note); });
}

void Stream::reset() {
  impl_->whole(
      [](StreamState& state) { state = StreamState(state.schema, state.options, state.fleet); });
}

std::shared_ptr<const Ranker> Stream::snapshot(std::string_view key) const {
  return impl_->with_ranker(
      key, [](const Ranker* ranker) { return ranker != nullptr ? ranker->snapshot() : nullptr; });
}

double Stream::score(Row row, std::string_view key) const {
  return impl_->with_ranker(key, [&](const Ranker* ranker) {
    if (ranker != nullptr) return ranker->score(row);
    check_row(row, dimension());
    return missing;
  });
}

void Stream::score(Rows rows, std::span<double> scores, std::span<double> ranks,
                   std::string_view key) const {
  check_count("scores", scores.size(), rows.size());
  if (!ranks.empty()) check_count("ranks", ranks.size(), rows.size());
  impl_->with_ranker(key, [&](const Ranker* ranker) {
    if (ranker == nullptr) {
      check_rows(rows, dimension());
      std::ranges::fill(scores, missing);
      std::ranges::fill(ranks, missing);
      return;
    }
    ranker->score(rows, scores);
    for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = ranker->rank_of_score(scores[i]);
  });
}

StreamCounts Stream::counts() const {
  return impl_->whole([](const StreamState& state) { return state.counts; });
}

std::uint64_t Stream::readings_taken() const {
  return impl_->whole([](const StreamState& state) -> std::uint64_t {
    return state.shaper() != nullptr ? state.shaper()->summary().readings : 0;
  });
}

std::optional<double> Stream::rolling_concordance() const {
  return impl_->whole([](const StreamState& state) { return state.rolling_concordance(); });
}

// Slow calls work on a copy, so that they do not block rows.
StreamSummary Stream::summary() const { return impl_->copy().summary(); }
std::vector<KeySummary> Stream::top(const TopOptions& options) const {
  return impl_->copy().top(options);
}
Bytes Stream::save() const { return impl_->copy().save(); }

void Stream::save_to(const CheckpointFile& file, Stream copy) {
  io::replace_file(file.path(), [&](const io::Descriptor& partial) {
    copy.impl_->whole([&](StreamState& state) { std::move(state).save(partial); });
  });
}

std::vector<double> Stream::expected(std::string_view key) const {
  return impl_->whole([&](const StreamState& state) {
    const pipeline::Key& known = state.known(key);
    const anomaly::Watcher& watcher = known.state->watch.anomaly();
    std::vector<double> readings(state.dimension());
    for (std::size_t j = 0; j < readings.size(); ++j) readings[j] = watcher.expected(j);
    // A model has seen the conditions of all its keys, so it knows them from a new key's first row.
    if (const auto* model = known.model ? &**known.model : state.learn.shared_model()) {
      model->answers().expect(known.state->answers, readings);
    }
    return readings;
  });
}

KeySummary Stream::key_summary(std::string_view key) const {
  return impl_->whole([&](const StreamState& state) {
    return state.summarise(state.label_of(key).value_or(""), state.known(key));
  });
}

DriftSummary Stream::drift_summary(std::string_view key) const {
  return impl_->whole(
      [&](const StreamState& state) { return state.known(key).state->watch.drift().summary(); });
}

ConvergenceSummary Stream::convergence_summary(std::string_view key) const {
  return impl_->whole([&](const StreamState& state) {
    return state.known(key).state->watch.convergence().summary();
  });
}

const Schema& Stream::schema() const { return impl_->settings().schema; }
std::size_t Stream::dimension() const { return impl_->settings().dimension(); }
const PipelineOptions& Stream::options() const { return impl_->settings().options; }
const std::optional<FleetOptions>& Stream::fleet_options() const { return impl_->settings().fleet; }

void Stream::set_fleet_options(const FleetOptions& options) {
  options.validate();
  impl_->whole([&](StreamState& state) {
    if (!state.fleet) throw InvalidOptions("a pipeline has no keys, and takes no fleet options");
    require_same(*state.fleet, options);
    state.fleet = options;
  });
}

void Stream::set_answer_options(const AnswerOptions& options) {
  impl_->whole([&](StreamState& state) {
    PipelineOptions changed = state.options;
    changed.answers = options;
    changed.validate();
    state.options.answers = options;
  });
}

Stream Stream::load(ByteView bytes, const Loss& own) {
  return {bytes, checkpoint_kind(bytes) == "fleet" ? "fleet" : "pipeline", own};
}

Pipeline::Pipeline(Schema schema, const PipelineOptions& options)
    : Stream(std::move(schema), options, std::nullopt) {}

Pipeline::Pipeline(std::size_t dimension, const PipelineOptions& options)
    : Pipeline(Schema::numbered(dimension), options) {}

Step Pipeline::update(Row readings, Outcome outcome) {
  if (readings.empty()) check_row(readings, dimension());
  return impl_->update({.readings = readings, .outcome = outcome});
}

std::vector<StreamEvent> Pipeline::update(Rows rows, std::span<const double> outcomes,
                                          std::span<double> scores, std::span<double> ranks) {
  check_rows(rows, dimension());
  if (!outcomes.empty()) check_count("outcomes", outcomes.size(), rows.size());
  std::ranges::for_each(outcomes, check_outcome);
  const auto row_at = [&](std::size_t i) {
    return Observation{.readings = rows[i], .outcome = outcomes.empty() ? missing : outcomes[i]};
  };
  return run_batch(*impl_, rows.size(), row_at, scores_and_ranks(scores, ranks));
}

Pipeline Pipeline::load(ByteView bytes, const Loss& own) { return {bytes, "pipeline", own}; }

Fleet::Fleet(Schema schema, const PipelineOptions& options, const FleetOptions& fleet)
    : Stream(std::move(schema), options, fleet) {}

Fleet::Fleet(std::size_t dimension, const PipelineOptions& options, const FleetOptions& fleet)
    : Fleet(Schema::numbered(dimension), options, fleet) {}

std::vector<StreamEvent> Fleet::drop_idle(std::uint64_t rows) {
  return impl_->whole([&](StreamState& state) {
    std::vector<StreamEvent> events;
    state.drop_idle(rows, {events, state.counts.rows, {}, {}});
    return events;
  });
}

bool Fleet::drop(std::string_view key) {
  return impl_->whole([&](StreamState& state) {
    const bool known = state.find(key) != nullptr;
    if (known) state.drop(key);
    return known;
  });
}

bool Fleet::contains(std::string_view key) const {
  return impl_->whole([&](const StreamState& state) { return state.find(key) != nullptr; });
}

std::size_t Fleet::capacity() const {
  return impl_->whole([](const StreamState& state) { return state.capacity(); });
}

Fleet Fleet::load(ByteView bytes, const Loss& own) { return {bytes, "fleet", own}; }

}  // namespace pairstream
