#include "pairstream/pipeline.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "pairstream/fleet.hpp"
#include "pipeline/streams.hpp"

using namespace pairstream;
using namespace pairstream::testing;
using doctest::Contains;

TEST_CASE("a pipeline scores as its ranker and watches as its monitors would alone") {
  Dataset data = sloped_stream(3000);
  for (std::size_t i = 2000; i < data.size(); ++i) data.readings[3 * i + 2] += 5;
  Pipeline pipeline(3, small_model());
  Ranker ranker(3, small_model().ranker);
  DriftMonitor monitor(3);
  std::vector<double> scores;
  std::vector<double> expected;
  std::vector<StreamEvent> events;
  std::vector<StreamEvent> alone;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const Step step = pipeline.update(data[i], data.outcomes[i]);
    scores.push_back(step.score);
    append(events, step.events);
    expected.push_back(ranker.update(data[i], data.outcomes[i]).score);
    for (const Event& event : monitor.update(data[i])) alone.push_back({event, {}, {}});
  }
  CHECK(scores == expected);
  REQUIRE_FALSE(only<DriftEvent>(alone).empty());
  CHECK(only<DriftEvent>(events) == only<DriftEvent>(alone));
  CHECK(model_of(pipeline).concordance.value_or(0) ==
        doctest::Approx(concordance(scores, data.outcomes)));
}

TEST_CASE("a batch equals the loop over its rows, and a bad row in it changes nothing") {
  Dataset data = sloped_stream(1500);
  Pipeline looped(3, small_model());
  Pipeline batched(3, small_model());
  std::vector<double> scores(data.size());
  CHECK(batched.update(data.rows(), data.outcomes, scores) == feed(looped, data, 0, data.size()));
  CHECK(batched.save() == looped.save());

  data.readings.back() = HUGE_VAL;
  const std::array<Observation, 2> batch{{{.readings = data[0]}, {.readings = data[1499]}}};
  CHECK_THROWS_AS(batched.update(data.rows(), data.outcomes), InvalidInput);
  CHECK_THROWS_WITH_AS(batched.update(batch), Contains("index 1 of the batch"), InvalidInput);
  CHECK_THROWS_AS(batched.update(data[0], HUGE_VAL), InvalidInput);
  CHECK_THROWS_AS(batched.update(data[0].first(2), 1), InvalidInput);
  CHECK(batched.save() == looped.save());
}

TEST_CASE("after the order reverses, the pipeline says so once and relearns") {
  const Dataset data = sloped_stream(25'000);
  const Dataset unseen = sloped_stream(2000, 2);
  Pipeline pipeline(3, small_model());
  CHECK(concept_drifts(feed(pipeline, data, 0, 10'000)).empty());
  const double before = concordance(*pipeline.snapshot(), unseen);

  const auto drifts = concept_drifts(feed(pipeline, data, 10'000, 12'000, -1));
  REQUIRE(drifts.size() == 1);
  CHECK(drifts[0].row < 10'500);
  CHECK(1 - concordance(*pipeline.snapshot(), unseen) > before - 0.02);
  CHECK(model_of(pipeline).relearning);

  Pipeline resumed = Pipeline::load(pipeline.save());
  const auto later = feed(pipeline, data, 12'000, 25'000, -1);
  CHECK(concept_drifts(later).empty());
  CHECK(model_of(pipeline).replacements == 1);
  CHECK_FALSE(model_of(pipeline).relearning);
  CHECK(feed(resumed, data, 12'000, 25'000, -1) == later);
  CHECK(resumed.save() == pipeline.save());
}

TEST_CASE("a burst of wrong labels is reported and leaves the old model as good as before") {
  const Dataset data = sloped_stream(18'000);
  const Dataset unseen = sloped_stream(2000, 2);
  Pipeline pipeline(3, small_model());
  feed(pipeline, data, 0, 10'000);
  const double before = concordance(*pipeline.snapshot(), unseen);
  CHECK(only<InfluenceEvent>(feed(pipeline, data, 10'000, 10'200, -1)).size() == 1);
  feed(pipeline, data, 10'200, 10'400);
  CHECK(concordance(*pipeline.snapshot(), unseen) > before - 0.005);
  feed(pipeline, data, 10'400, 18'000);
  CHECK_FALSE(model_of(pipeline).relearning);
  CHECK(model_of(pipeline).replacements == 0);
}

TEST_CASE("a frozen pipeline keeps its model and still sees a concept drift") {
  const Dataset data = sloped_stream(9000);
  Pipeline pipeline(3, small_model());
  feed(pipeline, data, 0, 8000);
  const Bytes model = pipeline.snapshot()->save();
  pipeline.freeze();
  CHECK(concept_drifts(feed(pipeline, data, 8000, 9000, -1)).size() == 1);
  CHECK(pipeline.snapshot()->save() == model);
}

TEST_CASE("a frozen pipeline keeps its model through a concept drift that comes during a trial") {
  const Dataset data = sloped_stream(16'000);
  Pipeline pipeline(3, small_model());
  feed(pipeline, data, 0, 10'000);
  feed(pipeline, data, 10'000, 14'000, -1);
  REQUIRE(model_of(pipeline).relearning);
  const Bytes model = pipeline.snapshot()->save();
  pipeline.freeze();
  CHECK(concept_drifts(feed(pipeline, data, 14'000, 16'000)).size() == 1);
  CHECK(pipeline.snapshot()->save() == model);
}

TEST_CASE("a fault that comes back is counted as a repeat") {
  Dataset data = sloped_stream(30'000);
  for (const std::size_t start : {10'000, 20'000}) {
    for (std::size_t i = start; i < start + 500; ++i) data.readings[3 * i] += 8;
  }
  Pipeline pipeline(3, watch_only);
  CHECK(only<RepeatEvent>(feed(pipeline, data, 0, data.size())).size() == 1);
  CHECK(pipeline.counts().drifts == 1);
  CHECK(pipeline.counts().repeats == 1);
}

TEST_CASE("with no model there is no score") {
  Pipeline pipeline(3, watch_only);
  const Dataset data = sloped_stream(1);
  CHECK(std::isnan(pipeline.update(data[0], 1).score));
  CHECK(std::isnan(pipeline.score(data[0])));
  CHECK(pipeline.snapshot() == nullptr);
  CHECK_FALSE(pipeline.summary().model);
}

TEST_CASE("rejected and stopped rows take row numbers, and onsets count them") {
  Dataset data = sloped_stream(3000);
  for (std::size_t i = 2500; i < data.size(); ++i) data.readings[3 * i] += 8;
  Pipeline clean(3, watch_only);
  const auto expected = only<DriftEvent>(feed(clean, data, 0, data.size()));

  Pipeline pipeline(3, watch_only);
  CHECK(pipeline.reject().row == 1);
  feed(pipeline, data, 0, 1000);
  const std::array<double, 3> at_rest{-99, -99, -99};
  for (int i = 0; i < 499; ++i) pipeline.update({.readings = at_rest, .status = Status::stopped});
  const auto drifts = only<DriftEvent>(feed(pipeline, data, 1000, data.size()));
  REQUIRE(drifts.size() == 1);
  REQUIRE(expected.size() == 1);
  CHECK(drifts[0].row == expected[0].row + 500);
  CHECK(std::get<DriftEvent>(drifts[0].detail).onset ==
        std::get<DriftEvent>(expected[0].detail).onset + 500);
  CHECK(pipeline.counts().stopped == 499);
}

TEST_CASE("a copy keeps its state while the original goes on") {
  const Dataset data = sloped_stream(600);
  Pipeline pipeline(3, small_model());
  feed(pipeline, data, 0, 300);
  const Bytes then = pipeline.save();
  const Pipeline copy = pipeline;
  feed(pipeline, data, 300, 600);
  CHECK(copy.save() == then);
  pipeline.reset();
  CHECK(pipeline.save() == Pipeline(3, small_model()).save());
}

TEST_CASE("an adopted model serves, and is saved with the stream") {
  const Dataset data = sloped_stream(300);
  Ranker ranker(3, small_model().ranker);
  ranker.update(data.rows(), data.outcomes);
  Pipeline pipeline(3);
  pipeline.adopt(ranker);
  CHECK(Stream::load(pipeline.save()).score(data[0]) == ranker.score(data[0]));
  CHECK(pipeline.options() == small_model());
  CHECK_THROWS_AS(pipeline.adopt(Ranker(2)), InvalidInput);
}

TEST_CASE("options and checkpoints that do not fit are refused by name") {
  CHECK_THROWS_WITH_AS(Pipeline(Schema{.columns = {"a", "a"}}), Contains("\"a\""), InvalidOptions);
  CHECK_THROWS_WITH_AS(Pipeline(1, {.learning = Learning::none, .label_delay = 3}),
                       Contains("label_delay"), InvalidOptions);
  CHECK_THROWS_WITH_AS(require_same(PipelineOptions{}, small_model()),
                       Contains("budget is 16 but the checkpoint was made with 128"),
                       InvalidOptions);
  CHECK_THROWS_AS((void)Fleet::load(Pipeline(1).save()), InvalidState);
  CHECK_THROWS_AS((void)Stream::load(Ranker(1).save()), InvalidState);
}

TEST_CASE("columns are matched by name through a rename, a reordering and a retirement") {
  const Dataset data = sloped_stream(2000);
  Pipeline pipeline({.columns = {"a", "b", "idle"}}, small_model());
  feed(pipeline, data, 0, data.size());
  const Row x = data[0];
  const double score = pipeline.score(x);

  auto events = pipeline.change_columns({"alpha", "b", "idle"}, {{"a", "alpha"}});
  REQUIRE(events.size() == 1);
  CHECK(std::get<ColumnsEvent>(events[0].detail) == ColumnsEvent{{}, {}, {{"a", "alpha"}}});
  CHECK(pipeline.score(x) == score);

  CHECK(pipeline.change_columns({"idle", "b", "alpha"}).empty());
  CHECK(pipeline.score(std::array{x[2], x[1], x[0]}) == doctest::Approx(score).epsilon(0.1));

  events = pipeline.change_columns({"alpha", "b", "new"});
  REQUIRE(events.size() == 1);
  CHECK(std::get<ColumnsEvent>(events[0].detail) == ColumnsEvent{{"new"}, {"idle"}, {}});
  CHECK(concordance(*Stream::load(pipeline.save()).snapshot(), data) > 0.9);
  CHECK(pipeline.change_columns({"alpha", "b", "new"}).empty());
  CHECK_THROWS_AS(pipeline.change_columns({"b"}, {{"gone", "b"}}), InvalidInput);
  CHECK_THROWS_AS(pipeline.change_columns({"b"}, {{"alpha", "b"}}), InvalidInput);
}

TEST_CASE("the target may be renamed too") {
  Pipeline pipeline({.columns = {"a"}, .target = "y"});
  CHECK(pipeline.change_columns({"a"}, {{"y", "wear"}}).size() == 1);
  CHECK(pipeline.schema().target == "wear");
}

TEST_CASE("an added sensor costs no concordance and comes into use") {
  const Dataset data = sloped_stream(12'000);
  const Dataset unseen = sloped_stream(2000, 2);
  Pipeline pipeline({.columns = {"a"}}, small_model());
  for (std::size_t i = 0; i < 6000; ++i) pipeline.update(data[i].first(1), data.outcomes[i]);
  pipeline.change_columns({"a", "b", "c"});
  const double before = concordance(*pipeline.snapshot(), unseen);
  CHECK(before > 0.8);
  for (std::size_t i = 6000; i < data.size(); i += 200) {
    feed(pipeline, data, i, i + 200);
    CHECK(concordance(*pipeline.snapshot(), unseen) > before - 0.01);
  }
  CHECK(concordance(*pipeline.snapshot(), unseen) > before + 0.05);
}
