#include "pipeline/watch/time_log.hpp"

#include <bit>

namespace pairstream::pipeline {
namespace {

constexpr std::uint64_t times_per_level = 16;

std::size_t time_slot(std::uint64_t index) {
  if (index == 0) return 0;
  const int level = std::countr_zero(index);
  return 1 + level * times_per_level + (index >> level) / 2 % times_per_level;
}

}  // namespace

void TimeLog::store(std::uint64_t count, std::string_view time) {
  const std::size_t slot = time_slot(count - 1);
  if (slot >= slots_.size()) {
    slots_.reserve(slot + times_per_level);
    slots_.resize(slot + 1);
  }
  slots_[slot] = time;
}

std::string_view TimeLog::at(std::uint64_t count, std::uint64_t latest) const {
  if (count == 0 || count > latest) return {};
  std::uint64_t index = count - 1;
  // A slot is overwritten once its ring has gone round.
  while (index != 0 && (latest - 1 - index) >> std::countr_zero(index) >= 2 * times_per_level) {
    index &= index - 1;
  }
  const std::size_t slot = time_slot(index);
  return slot < slots_.size() ? std::string_view(slots_[slot]) : std::string_view();
}

}  // namespace pairstream::pipeline
