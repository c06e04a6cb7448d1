#include "stream/saver.hpp"

#include <utility>

namespace pairstream::cli {

std::uint64_t progress_of(const Stream& stream) {
  return stream.counts().rows + stream.readings_taken();
}

Saver::Saver(const std::string& path) : file_(path), journal_(path) {
  if (std::filesystem::exists(path)) saved_at_ = std::chrono::system_clock::now();
}

void Saver::begin(const Stream& stream) {
  wait();
  saving_counts_ = stream.counts();
  if (journal_.written() > 0) journal_.begin_part(progress_of(stream));
  saving_ = std::async(std::launch::async,
                       [this, copy = stream, now = std::chrono::system_clock::now()]() mutable {
                         Stream::save_to(file_, std::move(copy));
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
  if (!saving_.valid()) return;
  saved_at_ = saving_.get();
  saved_counts_ = saving_counts_;
  if (journal_.written() > 0) journal_.drop_earlier_parts();
}

}  // namespace pairstream::cli
