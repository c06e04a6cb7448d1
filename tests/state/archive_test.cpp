#include "state/archive.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "core/random.hpp"
#include "state/envelope.hpp"

namespace pairstream {
namespace {

using doctest::Contains;

struct Everything {
  std::int32_t count = 0;
  double level = 0;
  std::string name;
  std::array<float, 2> fixed{};
  std::vector<double> grown;
  std::vector<std::string> words;
  std::optional<double> limit;

  void persist(state::Archive& archive) {
    archive.field("count", count);
    archive.field("level", level);
    archive.field("name", name);
    archive.field("fixed", std::span(fixed));
    archive.field("grown", grown);
    archive.field("words", words);
    archive.field("limit", limit);
  }
  bool operator==(const Everything&) const = default;
};

Everything filled() { return {-3, 0.1, "a\xff", {1.5F, -2.F}, {1e300, 0}, {"", "x"}, 7}; }

Everything reopen(ByteView bytes) { return state::load("thing", bytes, Everything{}); }

TEST_CASE("every kind of field comes back as it was saved") {
  CHECK(reopen(state::save("thing", filled())) == filled());
  CHECK(reopen(state::save("thing", Everything{})) == Everything{});
}

TEST_CASE("a checkpoint cut at any length is refused as truncated") {
  const Bytes bytes = state::save("thing", filled());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_WITH_AS(reopen(ByteView(bytes).first(size)), Contains("truncated"), InvalidState);
  }
}

TEST_CASE("a flipped bit anywhere is refused") {
  Bytes bytes = state::save("thing", filled());
  for (std::byte& byte : bytes) {
    byte ^= std::byte{1};
    CHECK_THROWS_AS(reopen(bytes), InvalidState);
    byte ^= std::byte{1};
  }
}

TEST_CASE("a refusal names its cause") {
  Bytes bytes = state::save("thing", filled());
  SUBCASE("foreign") {
    bytes[0] = std::byte{'{'};
    CHECK_THROWS_WITH(reopen(bytes), Contains("not a pairstream checkpoint"));
  }
  SUBCASE("newer") {
    bytes[9] = std::byte{1};
    CHECK_THROWS_WITH(reopen(bytes), Contains("newer"));
  }
  SUBCASE("corrupt") {
    bytes[60] ^= std::byte{4};
    CHECK_THROWS_WITH(reopen(bytes), Contains("corrupt"));
  }
  SUBCASE("another kind") {
    CHECK_THROWS_WITH(reopen(state::save("ranker", filled())), Contains("'ranker', not 'thing'"));
  }
  SUBCASE("a missing field") {
    CHECK_THROWS_WITH(reopen(state::save("thing", Random(1))), Contains("lacks the field count"));
  }
}

TEST_CASE("a deeply nested body is refused without recursion") {
  const Bytes nested_arrays(1'000'000, std::byte{0x81});
  CHECK_THROWS_AS(reopen(state::wrap("thing", nested_arrays)), InvalidState);
}

}  // namespace
}  // namespace pairstream
