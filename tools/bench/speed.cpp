// The C++, C and dlib times of the speed matrix, which speed.py gathers.
// Usage: bench_speed FILE COLUMNS BUDGET HALF_LIFE JOB...
// FILE holds the readings as doubles, row after row, and then an outcome of 1 or -1 for each row.
// Each line that it prints is a job, who did it, and nanoseconds a row.
#include <fmt/format.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dlib_peers.hpp"
#include "pairstream/anomaly_monitor.hpp"
#include "pairstream/concept_monitor.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/pairstream.h"
#include "pairstream/pipeline.hpp"
#include "pairstream/robustness.hpp"
#include "timing.hpp"

namespace {

using namespace pairstream;
using bench::keep;

constexpr std::size_t fleet_keys = 10;
/// Key k fails on each row that is a multiple of this plus k.
constexpr std::size_t shortest_life = 150;
constexpr double seconds_a_figure = 0.3;
/// dlib slows as its dictionary fills, so stopping it early can only flatter it.
constexpr double seconds_a_peer = 1;

struct Case {
  std::string job;
  std::vector<double> values;
  std::size_t width;
  RankerOptions ranker;

  [[nodiscard]] std::size_t size() const { return values.size() / (width + 1); }
  [[nodiscard]] Rows rows() const { return {std::span(values).first(size() * width), width}; }
  [[nodiscard]] Row outcomes() const { return std::span(values).last(size()); }
  [[nodiscard]] Row x(std::size_t i) const { return {&values[i * width], width}; }
  [[nodiscard]] const double& y(std::size_t i) const { return outcomes()[i]; }
  /// The other member of row i's explicit pair.
  [[nodiscard]] std::size_t rival(std::size_t i) const { return size() - 1 - i; }

  void print(const char* who, double seconds, std::size_t count) const {
    fmt::print("{}\t{}\t{}\n", job, who, 1e9 * seconds / static_cast<double>(count));
  }

  /// The best of as many runs as fit in the time.
  void time_whole(const char* who, std::size_t count, auto body) const {
    double best = HUGE_VAL;
    for (const double end = bench::cpu_seconds() + seconds_a_figure; bench::cpu_seconds() < end;) {
      best = std::min(best, bench::best_seconds(1, body));
    }
    print(who, best, count);
  }

  /// One call a row, on a new object for each run.
  void time_rows(const char* who, auto make, auto call) const {
    time_whole(who, size(), [&, count = size()] {
      auto object = make();
      for (std::size_t i = 0; i < count; ++i) call(object, i);
    });
  }

  void time_peer(const char* who, auto call) const {
    const double start = bench::cpu_seconds();
    std::size_t i = 0;
    while (i < size() && (i % 64 != 0 || bench::cpu_seconds() < start + seconds_a_peer)) call(i++);
    print(who, bench::cpu_seconds() - start, i);
  }
};

std::vector<std::string> key_names() {
  std::vector<std::string> names(fleet_keys);
  for (std::size_t k = 0; k < fleet_keys; ++k) names[k] = std::to_string(k);
  return names;
}

auto c_handle(ByteView bytes) {
  pairstream_stream* handle = nullptr;
  pairstream_load(bytes.data(), bytes.size(), &handle, nullptr);
  return std::shared_ptr<pairstream_stream>(handle, pairstream_destroy);
}

Pipeline trained(const Case& c) {
  Pipeline pipeline(c.width, {.ranker = c.ranker});
  pipeline.update(c.rows(), c.outcomes());
  return pipeline;
}

void time_pegasos(const Case& c, Rows rows) {
  const auto samples = bench::dlib_rows(rows);
  auto pegasos = bench::pegasos(rows.width(), c.ranker.budget);
  c.time_peer("dlib svm_pegasos", [&](std::size_t i) {
    keep(pegasos(samples[i]));
    pegasos.train(samples[i], c.y(i));
  });
}

void time_stream(const Case& c, const Stream& fresh) {
  std::vector<std::string> keys = key_names();
  const Bytes bytes = fresh.save();
  if (!fresh.fleet_options()) std::ranges::fill(keys, "");
  c.time_rows(
      "C++", [&] { return fresh; },
      [&](Stream& stream, std::size_t i) {
        keep(stream.update({.readings = c.x(i), .outcome = c.y(i), .key = keys[i % fleet_keys]}));
      });
  c.time_rows(
      "C", [&] { return c_handle(bytes); },
      [&](auto& handle, std::size_t i) {
        pairstream_step step;
        pairstream_update(handle.get(), keys[i % fleet_keys].c_str(), c.x(i).data(), c.width,
                          c.y(i), &step, nullptr);
        pairstream_free(step.events);
      });
  if (fresh.options().learning != Learning::none) time_pegasos(c, c.rows());
}

void time_lives(const Case& c) {
  const std::vector<std::string> keys = key_names();
  Fleet fresh(c.width, {Learning::failures, c.ranker});
  const auto status = [](std::size_t i) {
    const bool fails = (i / fleet_keys + 1) % (shortest_life + i % fleet_keys) == 0;
    return fails ? Status::failed : Status::running;
  };
  c.time_rows(
      "C++", [&] { return fresh; },
      [&](Fleet& fleet, std::size_t i) {
        keep(fleet.update({.readings = c.x(i), .key = keys[i % fleet_keys], .status = status(i)}));
      });
  c.time_rows(
      "C", [&] { return c_handle(fresh.save()); },
      [&](auto& handle, std::size_t i) {
        const char* key = keys[i % fleet_keys].c_str();
        const auto code = static_cast<std::int32_t>(status(i));
        const pairstream_batch row{.rows = 1,
                                   .width = c.width,
                                   .readings = c.x(i).data(),
                                   .keys = &key,
                                   .statuses = &code};
        pairstream_update_batch(handle.get(), &row, nullptr, nullptr, nullptr, nullptr);
      });
  time_pegasos(c, c.rows());
}

/// Each call brings the readings of one row.
void time_tags(const Case& c) {
  Pipeline fresh(Schema{.open = true}, {Learning::none});
  const std::vector<std::string> names = Schema::numbered(c.width).columns;
  std::vector<const char*> tags(c.width);
  std::ranges::transform(names, tags.begin(), &std::string::c_str);
  std::vector<Reading> readings(c.width);
  c.time_rows(
      "C++", [&] { return fresh; },
      [&](Pipeline& pipeline, std::size_t i) {
        for (std::size_t j = 0; j < c.width; ++j)
          readings[j] = {.tag = names[j], .value = c.x(i)[j], .clock = static_cast<double>(i)};
        keep(pipeline.update_tags(readings));
      });
  std::vector<double> clocks;
  c.time_rows(
      "C", [&] { return c_handle(fresh.save()); },
      [&](auto& handle, std::size_t i) {
        clocks.assign(c.width, static_cast<double>(i));
        const pairstream_readings row{.count = c.width,
                                      .tags = tags.data(),
                                      .values = c.x(i).data(),
                                      .clocks = clocks.data()};
        pairstream_row* rows = nullptr;
        std::size_t count = 0;
        pairstream_update_tags(handle.get(), &row, &rows, &count, nullptr, nullptr);
        pairstream_free(rows);
      });
}

void time_reasons(const Case& c) {
  time_stream(c, Pipeline(c.width, {.ranker = c.ranker, .answers = {.reasons = true}}));
}

void time_given(const Case& c) {
  time_stream(c, Pipeline(c.width, {.learning = Learning::none, .given = {"x1"}}));
}

void time_ranker(const Case& c) {
  c.time_rows(
      "C++", [&] { return Ranker(c.width, c.ranker); },
      [&](Ranker& ranker, std::size_t i) { keep(ranker.update(c.x(i), c.y(i))); });
  time_pegasos(c, c.rows());
}

void time_score(const Case& c) {
  const Pipeline pipeline = trained(c);
  const auto handle = c_handle(pipeline.save());
  std::vector<double> scores(c.size());
  c.time_whole("C++", c.size(), [&] { pipeline.score(c.rows(), scores); });
  c.time_whole("C", c.size(), [&] {
    pairstream_score(handle.get(), nullptr, c.values.data(), c.size(), c.width, scores.data(),
                     nullptr, nullptr);
  });
  const auto samples = bench::dlib_rows(c.rows());
  auto krls = bench::krls(c.width, c.ranker.budget, /*tolerance=*/1e-3);
  for (std::size_t i = 0; i < c.size() && krls.dictionary_size() < c.ranker.budget; ++i) {
    krls.train(samples[i], c.y(i));
  }
  c.time_peer("dlib krls", [&](std::size_t i) { keep(krls(samples[i])); });
}

/// The peer takes a pair as one row of twice the width.
void time_pairs(const Case& c) {
  // Its budget keeps to the ratio of the two defaults.
  const PairModelOptions options{.budget = c.ranker.budget * 3 / 8,
                                 .half_life = c.ranker.half_life};
  c.time_rows(
      "C++", [&] { return PairModel(c.width, options); },
      [&](PairModel& model, std::size_t i) {
        keep(model.update_pair(c.x(i), c.x(c.rival(i)), c.y(i)));
      });
  std::vector<double> joined;
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (const Row row : {c.x(i), c.x(c.rival(i))})
      joined.insert(joined.end(), row.begin(), row.end());
  }
  time_pegasos(c, {joined, 2 * c.width});
}

RegressorOptions regressor_options(const Case& c) {
  return {.budget = c.ranker.budget, .half_life = c.ranker.half_life};
}

/// With a larger tolerance than 0.1, krls leaves most of its budget unused.
auto regression_peer(const Case& c) { return bench::krls(c.width, c.ranker.budget, 0.1); }

void time_regressor(const Case& c) {
  double prediction = 0;
  c.time_rows(
      "C++", [&] { return Regressor(c.width, 1, regressor_options(c)); },
      [&](Regressor& model, std::size_t i) {
        model.update(c.x(i), {&c.y(i), 1}, {&prediction, 1});
      });
  const auto samples = bench::dlib_rows(c.rows());
  auto krls = regression_peer(c);
  c.time_peer("dlib krls", [&](std::size_t i) {
    keep(krls(samples[i]));
    krls.train(samples[i], c.y(i));
  });
}

/// The peer has one model for each column, and sees only the latest row.
void time_forecaster(const Case& c) {
  c.time_rows(
      "C++", [&] { return Forecaster(c.width, {.regressor = regressor_options(c)}); },
      [&](Forecaster& model, std::size_t i) { keep(model.update(c.x(i))); });
  const auto samples = bench::dlib_rows(c.rows());
  std::vector peers(c.width, regression_peer(c));
  c.time_peer("dlib krls", [&](std::size_t i) {
    for (std::size_t j = 0; j < c.width && i > 0; ++j) {
      keep(peers[j](samples[i - 1]));
      peers[j].train(samples[i - 1], c.x(i)[j]);
    }
  });
}

template <class Monitor>
void time_readings(const Case& c) {
  c.time_rows(
      "C++", [&] { return Monitor(c.width); },
      [&](Monitor& monitor, std::size_t i) { keep(monitor.update(c.x(i))); });
}

void time_concept(const Case& c) {
  c.time_rows(
      "C++", [] { return ConceptMonitor(); },
      [&](auto& monitor, std::size_t i) { keep(monitor.update(c.x(i)[0], c.y(i))); });
}

void time_influence(const Case& c) {
  c.time_rows(
      "C++", [] { return InfluenceMonitor(); },
      [&](auto& monitor, std::size_t i) { keep(monitor.update(c.x(i)[0] * c.x(i)[0])); });
}

void time_fit(const Case& c) {
  c.time_whole("C++", c.size(), [&] { keep(ExactFit({c.rows(), c.outcomes()}, c.ranker)); });
}

void time_explain(const Case& c) {
  c.time_whole("C++", c.size(),
               [&] { keep(row_influence(ExactFit({c.rows(), c.outcomes()}, c.ranker))); });
}

/// For the whole checkpoint. At the least, each way copies the bytes and checks them.
void time_checkpoint(const Case& c) {
  const Pipeline pipeline = trained(c);
  const Bytes bytes = pipeline.save();
  const auto handle = c_handle(bytes);
  c.time_whole("C++", 1, [&] { keep(Pipeline::load(pipeline.save())); });
  c.time_whole("C", 1, [&] {
    void* saved = nullptr;
    std::size_t size = 0;
    pairstream_save(handle.get(), &saved, &size, nullptr);
    keep(c_handle({static_cast<const std::byte*>(saved), size}));
    pairstream_free(saved);
  });
  c.time_whole("limit: copy and CRC", 1, [&] {
    for (int way = 0; way < 2; ++way) {
      const Bytes copy(bytes.begin(), bytes.end());
      keep(crc32_z(0, reinterpret_cast<const Bytef*>(copy.data()), copy.size()));
    }
  });
}

std::map<std::string, void (*)(const Case&)> jobs() {
  return {
      {"ranker", time_ranker},
      {"score", time_score},
      {"pipeline", [](const Case& c) { time_stream(c, Pipeline(c.width, {.ranker = c.ranker})); }},
      {"fleet", [](const Case& c) { time_stream(c, Fleet(c.width, {.ranker = c.ranker})); }},
      {"watch", [](const Case& c) { time_stream(c, Pipeline(c.width, {Learning::none})); }},
      {"lives", time_lives},
      {"reasons", time_reasons},
      {"given", time_given},
      {"tags", time_tags},
      {"pairs", time_pairs},
      {"regressor", time_regressor},
      {"forecaster", time_forecaster},
      {"anomaly", time_readings<AnomalyMonitor>},
      {"drift", time_readings<DriftMonitor>},
      {"convergence", time_readings<ConvergenceMonitor>},
      {"concept", time_concept},
      {"influence", time_influence},
      {"fit", time_fit},
      {"explain", time_explain},
      {"checkpoint", time_checkpoint}};
}

std::vector<double> read_doubles(const std::string& path) {
  std::vector<double> values(std::filesystem::file_size(path) / sizeof(double));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));
  return values;
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() < 5) throw std::invalid_argument("tools/bench/speed.py runs this");
  Case c{.values = read_doubles(words[0]),
         .width = std::stoul(words[1]),
         .ranker = {.budget = std::stoul(words[2])}};
  if (words[3] != "None") c.ranker.half_life = std::stod(words[3]);
  for (const std::string& job : std::span(words).subspan(4)) jobs().at(c.job = job)(c);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
