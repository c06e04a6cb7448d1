#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <vector>

#include "pairstream/fleet.hpp"
#include "pairstream/json.hpp"
#include "pairstream/pairstream.h"
#include "pairstream/pipeline.hpp"
#include "pairstream/simulate_fleet.hpp"
#include "support/streams.hpp"

using namespace pairstream;

namespace {

using Handle = std::unique_ptr<pairstream_stream, decltype(&pairstream_destroy)>;

constexpr std::size_t width = 4;
constexpr pairstream_schema numbered{.dimension = width};

/// The stream that `make` writes to its last two arguments.
template <class Make, class... Arguments>
Handle made(Make make, Arguments... arguments) {
  pairstream_stream* stream = nullptr;
  REQUIRE(make(arguments..., &stream, nullptr) == PAIRSTREAM_OK);
  return {stream, pairstream_destroy};
}

Handle new_pipeline(const pairstream_options* options = nullptr) {
  return made(pairstream_new_pipeline, &numbered, options);
}

Handle new_fleet(const pairstream_options* options = nullptr,
                 const pairstream_fleet_options* fleet = nullptr) {
  return made(pairstream_new_fleet, &numbered, options, fleet);
}

std::string taken(char* text) {
  std::string copy = text == nullptr ? "" : text;
  pairstream_free(text);
  return copy;
}

Bytes checkpoint_of(const Handle& stream) {
  void* bytes = nullptr;
  std::size_t size = 0;
  REQUIRE(pairstream_save(stream.get(), &bytes, &size, nullptr) == PAIRSTREAM_OK);
  Bytes copy(static_cast<std::byte*>(bytes), static_cast<std::byte*>(bytes) + size);
  pairstream_free(bytes);
  return copy;
}

std::string lines_of(const std::vector<StreamEvent>& events, const Stream& stream) {
  std::string lines;
  for (const StreamEvent& event : events) lines += to_json(event, stream.schema()) + '\n';
  return lines;
}

/// 3,000 rows, whose first sensor jumps for the last 500.
testing::Dataset shifting_rows() {
  testing::Dataset data = testing::autoregressive(3000, width, 0.5, testing::curved, 0.1, 3);
  for (std::size_t i = 2500; i < 3000; ++i) data.readings[i * width] += 8;
  return data;
}

pairstream_batch batch_of(const testing::Dataset& data) {
  return {.rows = data.outcomes.size(),
          .width = width,
          .readings = data.readings.data(),
          .outcomes = data.outcomes.data()};
}

void feed(const Handle& stream, const pairstream_batch& batch) {
  REQUIRE(pairstream_update_batch(stream.get(), &batch, nullptr, nullptr, nullptr, nullptr) ==
          PAIRSTREAM_OK);
}

bool says(const pairstream_error& error, std::string_view words) {
  return std::string_view(error.message).find(words) != std::string_view::npos;
}

}  // namespace

TEST_CASE("rows and batches through C give the scores, events and checkpoint of C++") {
  const testing::Dataset data = shifting_rows();
  const std::size_t size = data.outcomes.size();
  Pipeline expected(width);
  std::vector<double> scores(size);
  std::vector<double> ranks(size);
  const auto events =
      lines_of(expected.update(data.rows(), data.outcomes, scores, ranks), expected);
  REQUIRE(events.find("\"drift\",\"row\"") != std::string::npos);

  const pairstream_options defaults = pairstream_default_options();
  const Handle stream = new_pipeline(&defaults);
  std::vector<double> c_scores(size);
  std::vector<double> c_ranks(size);
  std::string c_events;
  SUBCASE("a row at a time") {
    for (std::size_t i = 0; i < size; ++i) {
      pairstream_step step;
      REQUIRE(pairstream_update(stream.get(), nullptr, data.rows()[i].data(), width,
                                data.outcomes[i], &step, nullptr) == PAIRSTREAM_OK);
      REQUIRE(step.row == i + 1);
      c_scores[i] = step.score;
      c_ranks[i] = step.rank;
      c_events += taken(step.events);
    }
  }
  SUBCASE("in one batch") {
    const pairstream_batch batch = batch_of(data);
    char* lines = nullptr;
    REQUIRE(pairstream_update_batch(stream.get(), &batch, c_scores.data(), c_ranks.data(), &lines,
                                    nullptr) == PAIRSTREAM_OK);
    c_events = taken(lines);
  }
  CHECK(c_scores == scores);
  CHECK(c_ranks == ranks);
  CHECK(c_events == events);
  CHECK(checkpoint_of(stream) == expected.save());
}

TEST_CASE("a checkpoint from C++ scores in C as it did there") {
  const testing::Dataset data = shifting_rows();
  Pipeline original(Schema{.columns = {"a", "b", "c", "d"}});
  original.update(data.rows(), data.outcomes);
  const Bytes bytes = original.save();
  const Handle stream = made(pairstream_load, bytes.data(), bytes.size());
  std::array<double, 2> scores{};
  std::array<double, 2> ranks{};
  REQUIRE(pairstream_score(stream.get(), nullptr, data.readings.data(), 2, width, scores.data(),
                           ranks.data(), nullptr) == PAIRSTREAM_OK);
  CHECK(scores[1] == original.score(data.rows()[1]));
  CHECK(ranks[1] == original.snapshot()->rank(data.rows()[1]));
  CHECK(pairstream_dimension(stream.get()) == width);
  CHECK(std::string(pairstream_column(stream.get(), 3)) == "d");
  CHECK(pairstream_column(stream.get(), 4) == nullptr);
}

TEST_CASE("every option reaches the stream") {
  const pairstream_options options{PAIRSTREAM_LEARN_OUTCOMES,
                                   PAIRSTREAM_LAPLACIAN,
                                   17,
                                   0.3,
                                   0.02,
                                   0.25,
                                   500,
                                   "hinge",
                                   9,
                                   1e4,
                                   3,
                                   50,
                                   false,
                                   false};
  const pairstream_fleet_options fleet{1U << 30U, 100, 2.5, 200, true};
  const Stream stream = Stream::load(checkpoint_of(new_fleet(&options, &fleet)));
  const RankerOptions ranker{.budget = 17,
                             .gamma = 0.3,
                             .regularization = 0.02,
                             .regularization_decay = 0.25,
                             .half_life = 500,
                             .kernel = {KernelShape::laplacian, false},
                             .loss = Loss::named("hinge"),
                             .seed = 9};
  CHECK(stream.options() == PipelineOptions{Learning::outcomes, ranker, 1e4, false, 3, 50});
  CHECK(stream.fleet_options() == FleetOptions{true, 1U << 30U, 100, 2.5, 200});
  const pairstream_fleet_options defaults = pairstream_default_fleet_options();
  CHECK(checkpoint_of(new_fleet(nullptr, &defaults)) == Fleet(width).save());
}

TEST_CASE("a fleet learns from failures through C as it does in C++") {
  pairstream_options options = pairstream_default_options();
  options.learning = PAIRSTREAM_LEARN_FAILURES;
  const Handle stream = new_fleet(&options);
  Fleet expected(width, {.learning = Learning::failures});
  FleetSimulator pumps({.machines = 5, .sensors = width});
  for (std::int64_t i = 0; i < 3000; ++i) {
    Observation row = pumps.next().observation;
    row.sequence = i;
    expected.update(row);
    const std::string key(row.key);
    const std::string time(row.time);
    const std::array texts{key.c_str(), time.c_str()};
    const auto status = static_cast<std::int32_t>(row.status);
    feed(stream, {.rows = 1,
                  .width = width,
                  .readings = row.readings.data(),
                  .keys = texts.data(),
                  .times = &texts[1],
                  .clocks = &row.clock,
                  .sequences = &i,
                  .statuses = &status});
  }
  REQUIRE(expected.counts().failures > 0);
  CHECK(checkpoint_of(stream) == expected.save());

  const KeySummary worst = expected.top().front();
  char* json = nullptr;
  REQUIRE(pairstream_top(stream.get(), 1, false, &json, nullptr) == PAIRSTREAM_OK);
  CHECK(taken(json) == to_json(worst) + '\n');
  REQUIRE(pairstream_key_summary(stream.get(), worst.key.c_str(), &json, nullptr) == PAIRSTREAM_OK);
  CHECK(taken(json) == to_json(worst));
  REQUIRE(pairstream_drop(stream.get(), worst.key.c_str(), nullptr) == PAIRSTREAM_OK);
  CHECK(pairstream_key_summary(stream.get(), worst.key.c_str(), &json, nullptr) ==
        PAIRSTREAM_INVALID_INPUT);
}

TEST_CASE("late outcomes, resets, freezing and new columns act as in C++, and spare a copy") {
  const Handle stream = new_pipeline();
  const Handle copy = made(pairstream_copy, stream.get());
  Pipeline expected(width);
  const std::array row{1.0, 2.0, 3.0, 4.0};
  const std::array names{"x2", "new"};
  const char* id = "order 7";
  feed(stream, {.rows = 1, .width = width, .readings = row.data(), .ids = &id});
  expected.update({.readings = row, .id = id});
  REQUIRE(pairstream_label(stream.get(), nullptr, id, 2, nullptr, nullptr) == PAIRSTREAM_OK);
  expected.label(id, 2);
  REQUIRE(pairstream_reset_baseline(stream.get(), nullptr, nullptr) == PAIRSTREAM_OK);
  expected.reset_baseline();
  REQUIRE(pairstream_freeze(stream.get(), true, nullptr) == PAIRSTREAM_OK);
  expected.freeze();
  char* text = nullptr;
  REQUIRE(pairstream_change_columns(stream.get(), names.data(), 2, &text, nullptr) ==
          PAIRSTREAM_OK);
  CHECK(taken(text) == lines_of(expected.change_columns({"x2", "new"}), expected));
  REQUIRE(pairstream_summary(stream.get(), &text, nullptr) == PAIRSTREAM_OK);
  CHECK(nlohmann::json::parse(taken(text))["labelled"] == 1);
  CHECK(checkpoint_of(stream) == expected.save());
  CHECK(checkpoint_of(copy) == Pipeline(width).save());
}

TEST_CASE("threads share a fleet") {
  const testing::Dataset data = shifting_rows();
  const Handle stream = new_fleet();
  const auto send = [&](const char* key) {
    const std::vector<const char*> keys(data.outcomes.size(), key);
    pairstream_batch batch = batch_of(data);
    batch.keys = keys.data();
    feed(stream, batch);
  };
  {
    const std::jthread other(send, "a");
    send("b");
  }
  CHECK(Stream::load(checkpoint_of(stream)).counts().labelled == 2 * data.outcomes.size());
}

TEST_CASE("a bad row gives a status and its cause, and changes nothing") {
  const Handle stream = new_pipeline();
  const std::array rows{1.0, 2.0, 3.0, 4.0, 1.0, HUGE_VAL, 3.0, 4.0};
  const std::array<std::int32_t, 1> unknown_status{9};
  pairstream_error error;
  const auto refused = [&](const pairstream_batch& batch, std::string_view words) {
    return pairstream_update_batch(stream.get(), &batch, nullptr, nullptr, nullptr, &error) ==
               PAIRSTREAM_INVALID_INPUT &&
           says(error, words);
  };
  CHECK(refused({.rows = 2, .width = width, .readings = rows.data()}, "index 1 is inf"));
  CHECK(refused({.rows = 1, .width = 3, .readings = rows.data()}, "3 readings but 4"));
  CHECK(refused({.rows = 1, .width = width}, "readings is a null pointer"));
  CHECK(refused({.rows = SIZE_MAX, .width = width, .readings = rows.data()}, "would not fit"));
  CHECK(refused({.rows = 1, .statuses = unknown_status.data()}, "a status is 9"));
  CHECK(pairstream_drop(stream.get(), "a", &error) == PAIRSTREAM_INVALID_OPTIONS);
  CHECK(checkpoint_of(stream) == Pipeline(width).save());
}

TEST_CASE("bad options, bytes and pointers give a status, and leave the result null") {
  pairstream_error error;
  const Handle other = new_pipeline();
  pairstream_stream* result = other.get();
  pairstream_options options = pairstream_default_options();
  options.budget = 0;
  CHECK(pairstream_new_pipeline(&numbered, &options, &result, &error) ==
        PAIRSTREAM_INVALID_OPTIONS);
  CHECK(says(error, "budget"));
  CHECK(result == nullptr);

  const Bytes ranker = Ranker(width).save();
  CHECK(pairstream_load(ranker.data(), ranker.size(), &result, &error) == PAIRSTREAM_INVALID_STATE);
  CHECK(says(error, "ranker"));
  CHECK(pairstream_load(ranker.data(), 5, &result, nullptr) == PAIRSTREAM_INVALID_STATE);
  CHECK(pairstream_new_pipeline(nullptr, nullptr, &result, &error) == PAIRSTREAM_INVALID_INPUT);
  CHECK(pairstream_freeze(nullptr, true, &error) == PAIRSTREAM_INVALID_INPUT);
  CHECK(says(error, "stream is a null pointer"));
}

TEST_CASE("a message too long for the error is cut short") {
  const std::string loss(2000, 'x');
  pairstream_options options = pairstream_default_options();
  options.loss = loss.c_str();
  pairstream_stream* result = nullptr;
  pairstream_error error;
  CHECK(pairstream_new_pipeline(&numbered, &options, &result, &error) ==
        PAIRSTREAM_INVALID_OPTIONS);
  CHECK(std::string_view(error.message).size() < sizeof error.message);
}

TEST_CASE("options and outputs go by name") {
  const std::array<pairstream_option, 3> options{
      {{"budget", "16"}, {"kernel", "laplacian"}, {"stale_rows", "9"}}};
  const Handle fleet = made(pairstream_new, &numbered, true, options.data(), options.size());
  Fleet twin(width, {.ranker = {.budget = 16, .kernel = {KernelShape::laplacian}}},
             {.stale_rows = 9});
  CHECK(checkpoint_of(fleet) == twin.save());

  const testing::Dataset data = testing::autoregressive(50, width, 0.5, testing::curved, 0.1, 3);
  const pairstream_batch batch = batch_of(data);
  std::array<double, 50> ranks{};
  const pairstream_output output{"rank", ranks.data()};
  REQUIRE(pairstream_update_into(fleet.get(), &batch, &output, 1, nullptr, nullptr) ==
          PAIRSTREAM_OK);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    CHECK(ranks[i] == twin.update({.readings = data[i], .outcome = data.outcomes[i]}).rank);
  }

  pairstream_stream* pipeline = nullptr;
  pairstream_error error{};
  CHECK(pairstream_new(&numbered, false, options.data(), 3, &pipeline, &error) ==
        PAIRSTREAM_INVALID_OPTIONS);
  CHECK(std::string(error.message).starts_with("there is no option 'stale_rows'"));
}

TEST_CASE("an alert level that is set later raises alerts, and anomaly scores are an output") {
  const Handle pipeline = new_pipeline();
  const pairstream_option level{"alert_above", "0.5"};
  REQUIRE(pairstream_set_answers(pipeline.get(), &level, 1, nullptr) == PAIRSTREAM_OK);
  const pairstream_option fixed{"budget", "16"};
  CHECK(pairstream_set_answers(pipeline.get(), &fixed, 1, nullptr) == PAIRSTREAM_INVALID_OPTIONS);

  const testing::Dataset data = testing::autoregressive(1000, width, 0.99, testing::curved, 0.1, 3);
  const pairstream_batch batch = batch_of(data);
  std::vector<double> anomalies(data.size());
  const pairstream_output output{"anomaly", anomalies.data()};
  char* events = nullptr;
  REQUIRE(pairstream_update_into(pipeline.get(), &batch, &output, 1, &events, nullptr) ==
          PAIRSTREAM_OK);
  CHECK(taken(events).find(R"("alert")") != std::string::npos);
  Pipeline twin(width, {.answers = {.alert_above = 0.5}});
  Step last;
  for (std::size_t i = 0; i < data.size(); ++i) last = twin.update(data[i], data.outcomes[i]);
  CHECK(anomalies.back() == last.anomaly);
  CHECK(checkpoint_of(pipeline) == twin.save());
}
