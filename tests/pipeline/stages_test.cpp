// Each stage alone, and the outputs that they give by name.
#include <doctest/doctest.h>

#include <string>

#include "pairstream/pipeline.hpp"
#include "pipeline/learn/learn_stage.hpp"
#include "pipeline/streams.hpp"
#include "pipeline/take/take_stage.hpp"

namespace pairstream::testing {
namespace {

PipelineOptions without_history() {
  PipelineOptions options = small_model();
  options.history = false;
  return options;
}

struct StageBench {
  pipeline::Key key{{}, pipeline::Shared(pipeline::KeyState(3, without_history()))};
  StreamCounts counts;
  std::vector<StreamEvent> events;

  pipeline::Reporter report(std::uint64_t row, std::string_view time = {}) {
    return {events, row, {}, time};
  }
};

TEST_CASE("the take stage numbers new rows, skips a replay and knows a new life") {
  StageBench bench;
  pipeline::TakeStage take(3, /*many_keys=*/false);
  const std::array x{1.0, 2.0, 3.0};
  Observation last{.readings = x, .sequence = 7, .status = Status::failed};
  CHECK(take.admit(last, bench.key, bench.counts, bench.report(1)));
  CHECK(take.enter(last, bench.key, bench.counts, missing) == pipeline::Life::present);
  CHECK_FALSE(take.admit(last, bench.key, bench.counts, bench.report(2)));
  Observation next{.readings = x};
  CHECK(take.enter(next, bench.key, bench.counts, missing) == pipeline::Life::next);
  CHECK(bench.counts == StreamCounts{.rows = 2, .replayed = 1, .watched = 2, .failures = 1});
}

TEST_CASE("the watch stage gives an onset as the stream's row and time") {
  StageBench bench;
  pipeline::WatchStage watch(3, watch_only);
  Dataset data = sloped_stream(2200);
  for (std::size_t i = 0; i < 2200; ++i) {
    if (i >= 2000) data.readings[3 * i] += 15;
    Step step;
    watch.pass(data[i], data[i], {}, bench.report(5 * (i + 1), std::to_string(i)), step);
  }
  const auto drift = std::get<DriftEvent>(only<DriftEvent>(bench.events).at(0).detail);
  CHECK(std::abs(static_cast<double>(drift.onset) / 5 - 2001) <= 16);
  CHECK(std::abs(std::stod(drift.onset_time) - 2000) <= 16);
}

TEST_CASE("a time is known exactly for recent rows, and to an eighth of its age for the rest") {
  pipeline::TimeLog times;
  constexpr std::uint64_t latest = 5000;
  for (std::uint64_t count = 1; count <= latest; ++count) times.add(count, std::to_string(count));
  std::size_t wrong = 0;
  for (std::uint64_t count = 1; count <= latest; ++count) {
    const std::uint64_t kept = std::stoul(std::string(times.at(count, latest)));
    const std::uint64_t age = latest - count;
    wrong += kept > count || count - kept > (age < 32 ? 0 : age / 8);
  }
  CHECK(wrong == 0);
}

TEST_CASE("the learn stage scores and learns as a bare ranker does") {
  StageBench bench;
  pipeline::LearnStage learn(3, without_history(), /*model_per_key=*/false);
  Ranker ranker(3, small_model().ranker);
  const Dataset data = sloped_stream(200);
  for (std::size_t i = 0; i < 200; ++i) {
    Step step;
    learn.pass({.readings = data[i], .outcome = data.outcomes[i]}, &bench.key, bench.counts,
               bench.report(i + 1), {}, {}, step);
    REQUIRE(step.score == ranker.update(data[i], data.outcomes[i]).score);
  }
  CHECK(bench.counts.labelled == 200);
}

TEST_CASE("a batch writes the outputs that are named, and refuses a name that is none") {
  const Dataset data = sloped_stream(40);
  std::vector<Observation> batch(40);
  for (std::size_t i = 0; i < 40; ++i)
    batch[i] = {.readings = data[i], .outcome = data.outcomes[i]};
  std::vector<double> rows(40);
  std::vector<double> ranks(40);
  Pipeline batched(3, small_model());
  CHECK_THROWS_WITH_AS(batched.update_into(batch, std::array{NamedOutput{"scor", rows}}),
                       doctest::Contains("score, rank"), InvalidOptions);
  batched.update_into(batch, std::array<NamedOutput, 2>{{{"rank", ranks}, {"row", rows}}});
  Pipeline looped(3, small_model());
  for (std::size_t i = 0; i < 40; ++i) {
    const Step step = looped.update(batch[i]);
    CHECK(std::pair(rows[i], ranks[i]) == std::pair(static_cast<double>(step.row), step.rank));
  }
}

}  // namespace
}  // namespace pairstream::testing
