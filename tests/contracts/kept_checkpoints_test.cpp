// Holds every release to the checkpoints of earlier ones. Each folder under checkpoints/ is one
// format version, with a file of each kind and of each scene, and the answers that each must give.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <set>

#include "contracts/scenes.hpp"
#include "contracts/subjects.hpp"
#include "pairstream/checkpoint_file.hpp"
#include "state/envelope.hpp"
#include "state/field_map.hpp"

namespace pairstream::testing {
namespace {

using nlohmann::json;
using std::filesystem::path;

/// Enough for every monitor to have something to say, and between two rebuilds.
constexpr std::size_t kept_rows = 3000;
/// Single-precision features round differently on each instruction set.
constexpr double answer_tolerance = 1e-3;

/// The drift monitor of format 1 measured a spread in another way, and so also a distance.
constexpr double distance_tolerance = 0.1;

path checkpoint_root() {
  const char* folder = std::getenv("PAIRSTREAM_CHECKPOINTS");
  return folder != nullptr ? folder : "tests/contracts/checkpoints";
}

template <class T>
std::string kind_of() {
  return checkpoint_kind(Subject<T>::blank().save());
}

/// Calls `use(checkpoint, answers)` for each version that has a checkpoint of this name.
template <class Use>
void for_each_kept(const std::string& name, const Use& use) {
  std::size_t versions = 0;
  for (const auto& version : std::filesystem::directory_iterator(checkpoint_root())) {
    path file = version.path() / (name + ".state");
    if (!exists(file)) continue;  // It is younger than this version.
    CAPTURE(file);
    const Bytes checkpoint = read_checkpoint(file);
    use(checkpoint, json::parse(std::ifstream(file.replace_extension(".answer"))));
    ++versions;
  }
  CHECK(versions > 0);
}

void keep(const std::string& name, ByteView checkpoint, const json& answers) {
  path file = checkpoint_root() / std::to_string(format_version) / (name + ".state");
  create_directories(file.parent_path());
  replace_file(file, checkpoint);
  std::ofstream(file.replace_extension(".answer")) << std::setw(1) << answers << '\n';
}

/// Each recorded value must still be given. There may be new ones beside them.
void check_answers(const json& recorded, const json& given) {
  const json leaves = recorded.flatten();
  for (const auto& [name, value] : leaves.items()) {
    CAPTURE(name);
    const json::json_pointer place(name);
    REQUIRE(given.contains(place));
    // These two describe the drift monitor's tests, which may be improved, and not the stream.
    if (name.ends_with("/longest_window") || name.ends_with("/detectable_shift")) continue;
    const double tolerance =
        name.ends_with("/baseline_distance") ? distance_tolerance : answer_tolerance;
    if (value.is_number_float() && given[place].is_number()) {
      CHECK(given[place].get<double>() == doctest::Approx(value.get<double>()).epsilon(tolerance));
    } else {
      CHECK(given[place] == recorded[place]);
    }
  }
}

/// Calls `use` on the scene's stream from each version, once it has given its recorded answers.
template <class Use>
void for_each_stream(const std::string& scene, const Use& use) {
  for_each_kept(scene, [&](const Bytes& checkpoint, const json& recorded) {
    Stream stream = Stream::load(checkpoint);
    check_answers(recorded, scenes::answers(stream));
    CHECK(Stream::load(stream.save()).save() == stream.save());
    use(stream);
  });
}

/// The sensors that drifts name while the key's readings go on with these offsets.
std::set<std::size_t> drifting(Stream& stream, std::size_t machine, std::array<double, 3> offsets,
                               std::size_t first) {
  const std::string_view key = stream.fleet_options() ? scenes::fleet_keys.at(machine) : "";
  std::set<std::size_t> named;
  for (std::size_t n = first; n < first + 500; ++n) {
    auto row = scenes::readings(n, machine);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] += offsets[j];
    for (const StreamEvent& event : stream.update({.readings = row, .key = key}).events) {
      const auto* drift = std::get_if<DriftEvent>(&event.detail);
      if (drift != nullptr) named.insert(drift->sensors.at(0));
    }
  }
  return named;
}

TEST_CASE_TEMPLATE_DEFINE("a kept checkpoint opens and gives its recorded answer", T, kept_case) {
  for_each_kept(kind_of<T>(), [](const Bytes& checkpoint, const json& recorded) {
    T object = T::load(checkpoint);
    CHECK(std::abs(feed_rows(object, kept_rows, kept_rows + 1) - recorded.get<double>()) <
          (std::same_as<T, DriftMonitor> ? distance_tolerance : answer_tolerance));
  });
}
TEST_CASE_TEMPLATE_APPLY(kept_case, Subjects);

TEST_CASE("a kept pipeline in mid-drift stays quiet at its new level, and finds the next fault") {
  for_each_stream("mid_drift", [](Stream& stream) {
    CHECK(stream.drift_summary().sensors[1].state == SensorState::drifted);
    CHECK(drifting(stream, 0, {0, scenes::shift, 0}, scenes::rows).empty());
    CHECK(drifting(stream, 0, {0, scenes::shift, 8}, 2 * scenes::rows) == std::set<std::size_t>{2});
  });
}

TEST_CASE("a kept pipeline in mid-drift recovers when it is back at its first baseline") {
  for_each_stream("mid_drift", [](Stream& stream) {
    for (std::size_t k = 1; k <= 4; ++k) drifting(stream, 0, {}, k * scenes::rows);
    CHECK(stream.drift_summary().at_baseline);
  });
}

TEST_CASE("a kept concept trial is won by the new model") {
  for_each_stream("concept_trial", [](Stream& stream) {
    CHECK(stream.summary().model.value_or(ModelSummary()).relearning);
    for (std::size_t n = scenes::rows; n < scenes::rows + 5000; ++n) {
      const auto row = scenes::readings(n);
      stream.update({.readings = row, .outcome = -scenes::outcome(row)});
    }
    CHECK(stream.summary().model.value_or(ModelSummary()).replacements == 1);
    CHECK(stream.counts().concept_drifts == 1);
  });
}

TEST_CASE("kept pending rows meet their labels, and kept sequences skip their replays") {
  for_each_stream("pending_labels", [](Stream& stream) {
    const StreamCounts before = stream.counts();
    for (std::size_t n = 0; n < scenes::rows; ++n) scenes::send_numbered(stream, n);
    CHECK(stream.counts().replayed == scenes::rows);
    for (std::size_t n = scenes::rows - scenes::pending_rows; n < scenes::rows; ++n) {
      stream.label(std::to_string(n), scenes::outcome(scenes::readings(n)));
    }
    stream.update({.readings = scenes::readings(0), .id = "early"});
    CHECK(stream.counts().labelled == before.labelled + scenes::pending_rows + 1);
    CHECK(stream.summary().pending == 0);
    CHECK(stream.rolling_concordance() > 0.9);
  });
}

TEST_CASE("a kept fleet finds a fault in any key, and learns from the lives that it held") {
  for_each_stream("mixed_fleet", [](Stream& fleet) {
    CHECK(fleet.key_summary("drifted").drifts == 1);
    CHECK(fleet.key_summary("stale").stale);
    CHECK(fleet.key_summary("ended").status == Status::failed);
    CHECK(drifting(fleet, 1, {0, scenes::shift, 0}, scenes::rows).empty());
    CHECK(drifting(fleet, 2, {8, 0, 0}, scenes::rows) == std::set<std::size_t>{0});
    const std::uint64_t labelled = fleet.counts().labelled;
    fleet.update({.key = "healthy", .status = Status::failed});
    CHECK(fleet.counts().labelled > labelled + 60);
  });
}

TEST_CASE("a kept fleet's machines are as old as those of a fleet that was never saved") {
  const auto ages = [](const Stream& fleet) {
    const Bytes saved = fleet.save();
    state::FieldMap fields(state::unwrap("fleet", saved));
    std::vector<double> each;
    for (const std::string& key : fields.prefixes_of("answers.recall.age")) {
      if (fields.read<std::string_view>(key + "status") != "running") continue;
      each.push_back(fields.read<double>(key + "answers.recall.age").value_or(0));
    }
    return each;
  };
  const std::vector<double> unbroken = ages(scenes::mixed_fleet());
  REQUIRE(std::ranges::max(unbroken) > 100);
  for_each_stream("mixed_fleet", [&](const Stream& fleet) {
    CHECK(std::ranges::equal(ages(fleet), unbroken,
                             [](double a, double b) { return std::abs(a - b) <= 1; }));
  });
}

TEST_CASE("a kept forecaster gives each key the forecasts that were under way") {
  for_each_kept("keyed_forecaster", [](const Bytes& checkpoint, const json& recorded) {
    check_answers(recorded, scenes::answers(Forecaster::load(checkpoint)));
  });
}

// Run once for each new format version, with --no-skip and --test-case='write a checkpoint*'.
TEST_CASE_TEMPLATE_DEFINE("write a checkpoint of each kind" * doctest::skip(), T, write_case) {
  T object = Subject<T>::blank();
  feed_rows(object, 0, kept_rows);
  const Bytes checkpoint = object.save();
  const double answer = feed_rows(object, kept_rows, kept_rows + 1);
  REQUIRE(std::isnormal(answer));
  keep(kind_of<T>(), checkpoint, answer);
}
TEST_CASE_TEMPLATE_APPLY(write_case, Subjects);

TEST_CASE("write a checkpoint of each scene" * doctest::skip()) {
  for (const auto& [name, play] : scenes::streams) {
    const Stream stream = play();
    keep(name, stream.save(), scenes::answers(stream));
  }
  const Forecaster forecaster = scenes::keyed_forecaster();
  keep("keyed_forecaster", forecaster.save(), scenes::answers(forecaster));
}

}  // namespace
}  // namespace pairstream::testing
