#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <string>

#include "pairstream/fleet.hpp"
#include "pairstream/pipeline.hpp"
#include "pipeline/streams.hpp"
#include "support/turbofans.hpp"

using namespace pairstream;
using namespace pairstream::testing;

namespace {

PipelineOptions delayed_by(std::size_t rows) {
  PipelineOptions options = small_model();
  options.label_delay = rows;
  return options;
}

PipelineOptions from_failures() {
  PipelineOptions options = small_model();
  options.learning = Learning::failures;
  return options;
}

std::vector<double> scores_of(const Ranker& ranker, const Dataset& data) {
  std::vector<double> scores(data.outcomes.size());
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = ranker.score(data[i]);
  return scores;
}

std::vector<double> ranker_taught(const Dataset& data, const std::vector<std::size_t>& order) {
  Ranker ranker(data.width(), small_model().ranker);
  for (const std::size_t i : order) ranker.update(data[i], data.outcomes[i]);
  return scores_of(ranker, data);
}

}  // namespace

TEST_CASE("a delayed outcome goes to its own row, and the concordance is of the scores given out") {
  constexpr std::size_t delay = 50;
  const Dataset data = sloped_stream(1000);
  Stream stream = Pipeline(3, delayed_by(delay));
  std::vector<double> scores;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (i == 500) stream = Stream::load(stream.save());
    if (i >= delay) order.push_back(i - delay);
    const double outcome = i < delay ? missing : data.outcomes[i - delay];
    scores.push_back(stream.update({.readings = data[i], .outcome = outcome}).score);
  }
  CHECK(scores_of(*stream.snapshot(), data) == ranker_taught(data, order));
  CHECK(stream.summary().pending == delay);
  CHECK(model_of(stream).concordance.value_or(0) ==
        doctest::Approx(concordance(std::span(scores).first(order.size()),
                                    std::span(data.outcomes).first(order.size()))));
}

TEST_CASE("a rejected row does not put delayed outcomes out of step") {
  const Dataset data = sloped_stream(10);
  Fleet fleet(3, delayed_by(2));
  for (std::size_t i = 0; i < data.size(); ++i) {
    fleet.update({.readings = data[9 - i], .key = "other"});
    if (i == 4) {
      fleet.reject("?", "k");
    } else {
      fleet.update(
          {.readings = data[i], .outcome = i < 2 ? missing : data.outcomes[i - 2], .key = "k"});
    }
  }
  CHECK(scores_of(*fleet.snapshot(), data) == ranker_taught(data, {0, 1, 3, 5, 6, 7}));
  CHECK(fleet.counts().expired == 1 + 8);  // Row 2, and the other key's.
  CHECK(fleet.counts().unmatched == 1);    // Row 4's outcome.
}

TEST_CASE("outcomes find their rows by id in any order, across a resume") {
  const Dataset data = sloped_stream(401);
  Stream stream = Fleet(3, small_model());
  const auto key_of = [](std::size_t i) { return i % 2 == 0 ? "even" : "odd"; };
  for (std::size_t i = 0; i < data.size(); ++i) {
    stream.update({.readings = data[i], .key = key_of(i), .id = std::to_string(i / 2)});
  }
  CHECK(stream.summary().pending == data.size());
  stream = Stream::load(stream.save());

  std::vector<std::size_t> order;
  const std::array<double, 3> blank{missing, missing, missing};
  for (std::size_t n = 0; n < data.size(); ++n) {
    const std::size_t i = order.emplace_back(n * 97 % data.size());
    const std::string id = std::to_string(i / 2);
    if (n % 3 == 0) {
      stream.label(id, data.outcomes[i], key_of(i));
    } else {
      stream.update({.readings = n % 3 == 1 ? Row(blank) : data[i],
                     .outcome = data.outcomes[i],
                     .key = key_of(i),
                     .id = id});
    }
  }
  CHECK(scores_of(*stream.snapshot(), data) == ranker_taught(data, order));
  CHECK(stream.summary().pending == 0);
  CHECK(stream.counts().watched == data.size());
}

TEST_CASE("the oldest waiting rows expire, and an outcome may overtake its row") {
  const Dataset data = sloped_stream(30);
  PipelineOptions options = small_model();
  options.max_pending = 10;
  Pipeline pipeline(3, options);
  pipeline.label("29", data.outcomes[29]);
  for (std::size_t i = 0; i < data.size(); ++i) {
    pipeline.update({.readings = data[i], .id = std::to_string(i)});
  }
  for (const std::size_t i : {18, 19, 19}) pipeline.label(std::to_string(i), data.outcomes[i]);
  CHECK(scores_of(*pipeline.snapshot(), data) == ranker_taught(data, {29, 19}));
  CHECK(pipeline.counts().expired == 19);
  CHECK(pipeline.counts().unmatched == 3);
  CHECK(pipeline.summary().pending == 9);
}

TEST_CASE("waiting rows follow a change of columns") {
  Pipeline pipeline({.columns = {"a", "b"}}, small_model());
  for (int i = 0; i < 100; ++i) {
    pipeline.update({.readings = std::array{0.0, 1.0 * i}, .id = std::to_string(i)});
  }
  pipeline.change_columns({"b", "c", "a"});
  for (int i = 0; i < 100; ++i) pipeline.label(std::to_string(i * 37 % 100), i * 37 % 100);
  CHECK(pipeline.snapshot()->rank(std::array{90.0, missing, 0.0}) > 0.8);
}

TEST_CASE("a failure labels its machine's rows with the time left, and a removal bounds it") {
  const Dataset data = sloped_stream(6);
  Fleet fleet(3, from_failures());
  fleet.update({.readings = data[0], .key = "a", .clock = 10});
  fleet.update({.readings = data[1], .key = "b"});
  fleet.update({.readings = data[2], .key = "a", .clock = 25});
  fleet.update({.readings = data[3], .key = "b", .status = Status::stopped});
  fleet.update({.key = "a", .clock = 30, .status = Status::failed});
  fleet.update({.readings = data[4], .key = "b", .status = Status::removed});

  Ranker ranker(3, small_model().ranker);
  ranker.update(data[0], -20);
  ranker.update(data[2], -5);
  ranker.update(data[1], Outcome::at_most(-1));
  ranker.update(data[4], Outcome::at_most(-0.0));
  CHECK(scores_of(*fleet.snapshot(), data) == scores_of(ranker, data));
  CHECK(fleet.summary().pending == 0);
}

TEST_CASE("a long life is thinned to a bounded history that spans it") {
  Pipeline pipeline(1, from_failures());
  for (int age = 0; age < 10'000; ++age) pipeline.update(std::array{1.0 * age}, missing);
  const std::size_t held = pipeline.summary().pending;
  CHECK(held >= 64);
  CHECK(held <= 128);
  pipeline.update({.status = Status::failed});
  for (const double share : {0.2, 0.5, 0.8}) {
    CHECK(std::abs(pipeline.snapshot()->rank(std::array{share * 10'000}) - share) < 0.05);
  }
}

TEST_CASE("turbofans are ranked by remaining life from their failures alone" *
          doctest::skip(!has_real_data())) {
  const Dataset data = read_dataset("cmapss_fd001");
  CHECK(turbofans(data, /*removals=*/false, 1).concordance >= 0.81);
  CHECK(turbofans(data, /*removals=*/true, 1).concordance >= 0.80);
}

TEST_CASE("rows that are labelled promptly keep the waiting room small, and lose no label") {
  const Dataset data = sloped_stream(6000);
  PipelineOptions options = small_model();
  options.history = false;
  Pipeline by_id(3, options);
  options.label_delay = 100;
  Pipeline delayed(3, options);
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (i == 3000) by_id = Pipeline::load(by_id.save());
    const double score = by_id.update({.readings = data[i], .id = std::to_string(i)}).score;
    if (i >= 100) REQUIRE(by_id.label(std::to_string(i - 100), data.outcomes[i - 100]).met == 1);
    REQUIRE(score == delayed.update(data[i], i >= 100 ? data.outcomes[i - 100] : missing).score);
  }
  CHECK(by_id.summary().pending == 100);
  CHECK(by_id.save().size() < delayed.save().size() + 30'000);
}
