#include "pairstream/checkpoint_file.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "pairstream/errors.hpp"
#include "pairstream/fleet.hpp"
#include "state/envelope.hpp"

namespace pairstream {
namespace {

namespace fs = std::filesystem;

class Folder {
 public:
  Folder() {
    std::string pattern = fs::temp_directory_path() / "pairstream-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return path_ / name; }
  [[nodiscard]] auto entries() const {
    return std::distance(fs::directory_iterator(path_), fs::directory_iterator());
  }

 private:
  fs::path path_;
};

Bytes checkpoint_of(std::size_t size, int filler) {
  return state::wrap("test", Bytes(size, static_cast<std::byte>(filler)));
}

TEST_CASE("a fleet that is saved in pieces gives the same bytes, and keeps its keys") {
  Fleet fleet(8);
  for (int k = 0; k < 50; ++k)
    fleet.update({.readings = std::vector(8, 1.0 * k), .key = std::to_string(k)});
  const Folder folder;
  const CheckpointFile file(folder / "state");
  Stream::save_to(file, fleet);
  REQUIRE(fleet.save().size() > 1'000'000);
  CHECK(file.read() == fleet.save());
  CHECK(fleet.summary().keys == 50);
}

TEST_CASE("a checkpoint of any size comes back as it was written, and leaves nothing else behind") {
  const Folder folder;
  {
    const CheckpointFile file(folder / "state");
    CHECK_FALSE(file.read().has_value());
    for (const std::size_t size : {0, 4047, 4048, 4049, 300'000}) {
      file.write(checkpoint_of(size, 1));
      CHECK(file.read() == checkpoint_of(size, 1));
    }
  }
  CHECK(folder.entries() == 1);
}

TEST_CASE("a file has one writer at a time, under any of its names") {
  const Folder folder;
  fs::create_symlink("state", folder / "link");
  {
    const CheckpointFile first(folder / "state");
    CHECK_THROWS_AS(CheckpointFile{folder / "state"}, IoError);
    CHECK_THROWS_AS(CheckpointFile{folder / "link"}, IoError);
  }
  CHECK_NOTHROW(CheckpointFile{folder / "state"});
}

TEST_CASE("a reader never sees part of a checkpoint") {
  const Folder folder;
  const Bytes small = checkpoint_of(100, 1);
  const Bytes large = checkpoint_of(200'000, 2);
  const CheckpointFile file(folder / "state");
  file.write(small);
  std::atomic<bool> finished = false;
  std::thread writer([&] {
    for (int i = 0; i < 20; ++i) file.write(i % 2 == 0 ? large : small);
    finished = true;
  });
  int torn = 0;
  while (!finished) {
    const Bytes seen = read_checkpoint(folder / "state");
    torn += seen == small || seen == large ? 0 : 1;
  }
  writer.join();
  CHECK(torn == 0);
}

TEST_CASE("a write that runs out of room keeps the last checkpoint") {
  const Folder folder;
  replace_file(folder / "state", checkpoint_of(100, 1));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  CHECK_THROWS_AS(replace_file(folder / "state", checkpoint_of(5000, 2)), IoError);
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(read_checkpoint(folder / "state") == checkpoint_of(100, 1));
  CHECK(folder.entries() == 1);
}

TEST_CASE("replacing a file keeps its links and permissions, and clears what a crash left") {
  const Folder folder;
  constexpr auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  replace_file(folder / "state", checkpoint_of(1, 1));
  fs::permissions(folder / "state", private_file);
  fs::create_symlink("state", folder / "link");
  std::ofstream(folder / "state.partial") << "half";
  replace_file(folder / "link", checkpoint_of(2, 2));
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_checkpoint(folder / "state") == checkpoint_of(2, 2));
  CHECK(fs::status(folder / "state").permissions() == private_file);
  CHECK(folder.entries() == 2);
}

TEST_CASE("what is not a checkpoint file is refused") {
  const Folder folder;
  std::ofstream(folder / "data.csv") << "a,b\n1,2\n";
  fs::create_directory(folder / "inner");
  CHECK_THROWS_AS((void)read_checkpoint(folder / "data.csv"), InvalidState);
  CHECK_THROWS_AS((void)read_checkpoint(folder / "absent"), IoError);
  CHECK_THROWS_AS(replace_file(folder / "inner", checkpoint_of(1, 1)), IoError);
}

}  // namespace
}  // namespace pairstream
