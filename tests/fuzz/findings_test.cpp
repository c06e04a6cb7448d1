// Checkpoints with which the fuzzer has broken a loaded object.
#include <doctest/doctest.h>

#include "contracts/subjects.hpp"
#include "state/envelope.hpp"
#include "state/field_map.hpp"

namespace pairstream::testing {
namespace {

Bytes with_field(ByteView checkpoint, std::string_view changed, const state::Value& value) {
  const ByteView sound = state::unchecked_body(checkpoint);
  Bytes body(sound.begin(), sound.end() - 1);
  state::append_field(body, changed, value);  // The last of a name counts.
  state::close_map(body);
  return state::wrap(checkpoint_kind(checkpoint), body);
}

TEST_CASE("a regressor that claims rows and holds none can change its columns") {
  const Bytes blank = Subject<Regressor>::blank().save();
  Regressor regressor =
      Regressor::load(with_field(blank, "tracker.schedule.rows", std::uint64_t{9}));
  regressor.change_columns(std::array<std::optional<std::size_t>, 2>{2, 0});
  CHECK(regressor.dimension() == 2);
}

TEST_CASE("a drift monitor passes over values in the padding of its windows") {
  const Bytes blank = DriftMonitor(3).save();
  state::FieldMap fields(state::unchecked_body(blank));
  std::vector<float> windows = fields.take_array<float>("sensors.windows0");
  for (std::size_t at = 3; at < windows.size(); at += 4) windows[at] = 1000;
  DriftMonitor monitor =
      DriftMonitor::load(with_field(blank, "sensors.windows0", std::as_bytes(std::span(windows))));
  for (int n = 0; n < 16; ++n) CHECK(monitor.update(std::array{1.0, 2.0, 3.0}).empty());
}

TEST_CASE("a forecaster's daily cycle of no rows is refused") {
  Forecaster forecaster = Subject<Forecaster>::blank();
  feed_rows(forecaster, 0, 1020);
  const Bytes saved = forecaster.save();
  constexpr std::string_view name = "states.0.profiles.cycles.seconds";
  std::vector<double> seconds =
      state::FieldMap(state::unchecked_body(saved)).take_array<double>(name);
  std::ranges::fill(seconds, 86400);
  CHECK_THROWS_WITH_AS(
      (void)Forecaster::load(with_field(saved, name, std::as_bytes(std::span(seconds)))),
      doctest::Contains("must have rows"), InvalidState);
}

}  // namespace
}  // namespace pairstream::testing
