#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <string>
#include <thread>

#include "pairstream/fleet.hpp"
#include "pairstream/pipeline.hpp"
#include "pipeline/recent_model.hpp"
#include "pipeline/streams.hpp"

using namespace pairstream;
using namespace pairstream::testing;

namespace {

constexpr std::size_t thread_count = 3;

/// Runs `work(t)` on each of the threads, and `meanwhile` on another until they have finished.
template <class Work, class Meanwhile>
void side_by_side(const Work& work, const Meanwhile& meanwhile) {
  const std::jthread other([&](const std::stop_token& stop) {
    do {
      meanwhile();
      std::this_thread::yield();
    } while (!stop.stop_requested());
  });
  std::vector<std::jthread> workers;
  workers.reserve(thread_count);
  for (std::size_t t = 0; t < thread_count; ++t) workers.emplace_back(work, t);
}

}  // namespace

TEST_CASE("threads: many score a snapshot, and one saves a copy, while the pipeline learns") {
  const Dataset data = sloped_stream(3000);
  Pipeline pipeline(3, small_model());
  feed(pipeline, data, 0, 1000);
  const auto model = pipeline.snapshot();
  const double expected = concordance(*model, data);
  const Pipeline copy = pipeline;
  const Bytes saved = pipeline.save();
  std::atomic<int> differences = 0;
  side_by_side(
      [&](std::size_t t) {
        if (t == 0) feed(pipeline, data, 1000, 3000);
        differences += concordance(*model, data) != expected;
      },
      [&] { differences += copy.save() != saved; });
  CHECK(differences == 0);
}

TEST_CASE("threads: keys with their own models learn in parallel as they would alone") {
  const Dataset data = sloped_stream(1500);
  Fleet fleet(3, small_model(), {.model_per_key = true});
  side_by_side(
      [&](std::size_t t) {
        const std::string key = std::to_string(t);
        for (std::size_t i = 0; i < data.size(); ++i) {
          fleet.update(
              {.readings = data[i], .outcome = data.outcomes[i], .key = key, .sequence = i});
        }
      },
      [&] {
        (void)fleet.score(data[0], "1");
        (void)fleet.top();
      });
  Pipeline alone(3, small_model());
  feed(alone, data, 0, data.size());
  CHECK(fleet.counts().labelled == thread_count * data.size());
  for (const char* key : {"0", "1", "2"}) {
    CHECK(fleet.snapshot(key)->save() == alone.snapshot()->save());
    CHECK(fleet.drift_summary(key) == alone.drift_summary());
  }
}

TEST_CASE("threads: a reader that keeps finding the shared model in use gets a recent copy") {
  const Dataset data = sloped_stream(3000);
  Ranker model(3, small_model().ranker);
  pipeline::RecentModel recent;
  for (std::size_t i = 0; i < 2000; ++i) {
    recent.follow(model);
    model.update(data[i], data.outcomes[i]);
    const auto copy = recent.get();
    if (i > 256) REQUIRE((copy && copy->summary().learned + 256 >= model.summary().learned));
  }
  for (std::size_t i = 0; i < 512; ++i) recent.follow(model);
  CHECK(recent.get() == nullptr);  // Nobody asked for it.
}

TEST_CASE("threads: a shared model takes every row while keys come and go and it is saved") {
  const Dataset data = sloped_stream(1500);
  Fleet fleet(3, small_model(), {.stale_rows = 20, .drop_rows = 40});
  std::atomic<int> torn_checkpoints = 0;
  side_by_side(
      [&](std::size_t t) {
        for (std::size_t i = 0; i < data.size(); ++i) {
          const std::string key = std::to_string(t * 100 + i / 100);
          const std::string id = std::to_string(i);
          fleet.update({.readings = data[i], .key = key, .id = id});
          fleet.update({.outcome = data.outcomes[i], .key = key, .id = id});
          if (i % 50 == 0) fleet.label("none", 1, key);
          if (i % 50 == 0) fleet.reject();
        }
      },
      [&] {
        (void)fleet.snapshot()->score(data[0]);
        const StreamSummary saved = Fleet::load(fleet.save()).summary();
        torn_checkpoints += saved.counts.labelled + saved.pending != saved.counts.watched;
      });
  CHECK(torn_checkpoints == 0);
  CHECK(model_of(fleet).ranker.learned == thread_count * data.size());
  CHECK(fleet.counts().dropped_keys > 0);
  CHECK(concordance(*fleet.snapshot(), data) > 0.9);
}
