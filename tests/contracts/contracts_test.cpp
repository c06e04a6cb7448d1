// What every stateful class promises.
#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <bit>
#include <ranges>

#include "contracts/subjects.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::testing {
namespace {

constexpr std::size_t warm_rows = 700;

/// Readings that a broken sensor might send, and a healthy one for every other kind.
double hostile_reading(std::uint8_t kind, std::size_t n) {
  const double healthy = std::sin(static_cast<double>(n * n));
  switch (kind % 12) {
    case 0:
      return missing;
    case 1:
      return 7;
    case 2:
      return 1e9 + 0.01 * healthy;
    case 3:
      return 1.7e308 * healthy;
    case 4:
      return 1e-310 * healthy;
    case 5:
      return healthy > 0.99 ? 1e6 : 0;
    default:
      return healthy;
  }
}

/// Each stretch is a kind of trouble and a number of rows.
template <class T>
void check_hostile_stream(const std::vector<std::pair<std::uint8_t, std::uint8_t>>& stretches) {
  T unbroken = Subject<T>::blank();
  T resumed = Subject<T>::blank();
  std::size_t n = 0;
  for (const auto& [kind, rows] : stretches | std::views::take(8)) {
    resumed = T::load(resumed.save());
    for (const std::size_t end = n + rows; n < end; ++n) {
      const std::array<double, subject_sensors> row{
          hostile_reading(kind, n), hostile_reading(kind / 12, n + 1), hostile_reading(11, n + 2)};
      const double outcome = hostile_reading(kind ^ rows, n + 2);
      const double answer = Subject<T>::feed(unbroken, n, row, outcome);
      RC_ASSERT(!std::isinf(answer));
      RC_ASSERT(std::bit_cast<std::uint64_t>(answer) ==
                std::bit_cast<std::uint64_t>(Subject<T>::feed(resumed, n, row, outcome)));
    }
  }
  RC_ASSERT(resumed.save() == unbroken.save());
}

TEST_CASE_TEMPLATE_DEFINE("a copy goes its own way", T, copy_case) {
  T original = Subject<T>::blank();
  feed_rows(original, 0, warm_rows);
  const Bytes before = original.save();
  T copy = original;
  feed_rows(copy, warm_rows, warm_rows + 200);
  CHECK(original.save() == before);
  CHECK(copy.save() != before);
  feed_rows(original, warm_rows, warm_rows + 200);
  CHECK(original.save() == copy.save());
}
TEST_CASE_TEMPLATE_APPLY(copy_case, Subjects);

TEST_CASE_TEMPLATE_DEFINE("a reset object equals a new one", T, reset_case) {
  T object = Subject<T>::blank();
  feed_rows(object, 0, warm_rows);
  object.reset();
  CHECK(object.save() == Subject<T>::blank().save());
}
TEST_CASE_TEMPLATE_APPLY(reset_case, Subjects);

TEST_CASE_TEMPLATE_DEFINE("an infinite reading is refused and leaves no trace", T, refusal_case) {
  T object = Subject<T>::blank();
  feed_rows(object, 0, warm_rows);
  const Bytes before = object.save();
  CHECK_THROWS_AS(Subject<T>::feed(object, warm_rows, std::array{HUGE_VAL, 0.0, 0.0}, 1),
                  InvalidInput);
  CHECK(object.save() == before);
}
TEST_CASE_TEMPLATE_APPLY(refusal_case, Subjects);

TEST_CASE_TEMPLATE_DEFINE("on any stream, answers are never infinite and resuming changes none", T,
                          hostile_case) {
  CHECK(rc::check(check_hostile_stream<T>));
}
TEST_CASE_TEMPLATE_APPLY(hostile_case, Subjects);

TEST_CASE("influences near the largest double leave a finite threshold") {
  InfluenceMonitor monitor;
  for (std::size_t n = 0; n < 2000; ++n) monitor.update(1e308);
  CHECK(std::isfinite(monitor.summary().threshold.value_or(missing)));
}

}  // namespace
}  // namespace pairstream::testing
