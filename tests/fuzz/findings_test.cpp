// Checkpoints with which the fuzzer has broken a loaded object.
#include <doctest/doctest.h>

#include "contracts/subjects.hpp"
#include "state/envelope.hpp"
#include "state/field_map.hpp"

namespace pairstream::testing {
namespace {

Bytes with_field(ByteView checkpoint, std::string_view changed, const state::Value& value) {
  auto fields = state::read_map(state::unchecked_body(checkpoint)).value_or(state::FieldMap());
  fields.at(changed) = value;
  Bytes body;
  state::open_map(body);
  for (const auto& [name, each] : fields) state::append_field(body, name, each);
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

}  // namespace
}  // namespace pairstream::testing
