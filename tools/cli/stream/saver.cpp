#include "stream/saver.hpp"

namespace pairstream::cli {

Saver::Saver(const std::string& path) : file_(path) {
  if (std::filesystem::exists(path)) saved_at_ = std::chrono::system_clock::now();
}

void Saver::begin(const Stream& stream) {
  wait();
  saving_ = std::async(std::launch::async, [this, stream, now = std::chrono::system_clock::now()] {
    file_.write(stream.save());
    return now;
  });
}

bool Saver::busy() {
  if (saving_.valid() && saving_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return true;
  }
  wait();
  return false;
}

void Saver::wait() {
  if (saving_.valid()) saved_at_ = saving_.get();
}

}  // namespace pairstream::cli
