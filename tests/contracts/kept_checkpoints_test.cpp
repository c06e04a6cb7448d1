// Holds every release to the checkpoints of earlier ones. Each folder under checkpoints/ is one
// format version, with a file of each kind and the answer that it must give to its next row.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iterator>

#include "contracts/subjects.hpp"

namespace pairstream::testing {
namespace {

/// Enough for every monitor to have something to say, and between two rebuilds.
constexpr std::size_t kept_rows = 3000;
/// Single-precision features round differently on each instruction set.
constexpr double answer_tolerance = 1e-3;

std::filesystem::path checkpoint_root() {
  const char* folder = std::getenv("PAIRSTREAM_CHECKPOINTS");
  return folder != nullptr ? folder : "tests/contracts/checkpoints";
}

template <class T>
std::string kind_of() {
  return checkpoint_kind(Subject<T>::blank().save());
}

TEST_CASE_TEMPLATE_DEFINE("a kept checkpoint opens and gives its recorded answer", T, kept_case) {
  std::size_t versions = 0;
  for (const auto& version : std::filesystem::directory_iterator(checkpoint_root())) {
    std::filesystem::path path = version.path() / (kind_of<T>() + ".state");
    if (!exists(path)) continue;  // The kind is younger than this version.
    CAPTURE(path);
    std::ifstream file(path, std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    double expected = missing;
    std::ifstream(path.replace_extension(".answer")) >> expected;
    T object = T::load(std::as_bytes(std::span(bytes)));
    CHECK(std::abs(feed_rows(object, kept_rows, kept_rows + 1) - expected) < answer_tolerance);
    ++versions;
  }
  CHECK(versions > 0);
}
TEST_CASE_TEMPLATE_APPLY(kept_case, Subjects);

// Run once for each new format version, with --no-skip and this test's name.
TEST_CASE_TEMPLATE_DEFINE("write a checkpoint of each kind" * doctest::skip(), T, write_case) {
  T object = Subject<T>::blank();
  feed_rows(object, 0, kept_rows);
  const Bytes bytes = object.save();
  const double answer = feed_rows(object, kept_rows, kept_rows + 1);
  REQUIRE(std::isnormal(answer));
  std::filesystem::path path =
      checkpoint_root() / std::to_string(format_version) / (kind_of<T>() + ".state");
  create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  std::ofstream(path.replace_extension(".answer")) << std::setprecision(9) << answer << '\n';
}
TEST_CASE_TEMPLATE_APPLY(write_case, Subjects);

}  // namespace
}  // namespace pairstream::testing
