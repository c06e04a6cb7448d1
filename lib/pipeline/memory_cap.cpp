#include <fmt/format.h>

#include <algorithm>

#include "pipeline/stream_state.hpp"

// How a fleet divides `max_bytes`: first among keys in service and rows that wait for a label, then
// among keys that have ended, and last among the records of evicted keys.
namespace pairstream::pipeline {

std::size_t StreamState::key_bytes() const {
  const bool own_model = options.learning != Learning::none && !learn.shares_model();
  const std::size_t held =
      options.learning == Learning::failures ? LifeSample::most_rows : options.label_delay;
  return WatchStage::bytes(width(), options) + SequenceFilter::usual_bytes +
         held * HeldRows::bytes_per_row(width(), options.history) +
         (options.learning == Learning::none ? 0 : KeyAnswers::bytes(width(), options.history)) +
         (own_model ? MonitoredRanker::bytes(width(), options) : 0);
}

std::size_t StreamState::waiting_bytes() const {
  return waiting_slots * WaitingRoom::bytes_per_slot(width(), options.history);
}

std::size_t StreamState::capacity() const {
  if (!fleet) return 1;
  return (fleet->max_bytes - std::min(fleet->max_bytes, waiting_bytes())) / key_bytes();
}

bool StreamState::has_room(std::size_t count) const {
  return keys->size() - ended->size() + count <= capacity();
}

void StreamState::check_room(std::string_view key, std::size_t count) const {
  check_key(key);
  if (!has_room(count)) {
    throw InvalidInput(
        fmt::format("there is no room for the new key \"{}\": the memory cap holds {} keys in "
                    "service; raise max_bytes, or drop idle keys",
                    key, capacity()));
  }
}

bool StreamState::allow_waiting(const Observation& message) {
  if (message.id.empty() || waiting_slots >= options.max_pending) return false;
  if (options.learning != Learning::outcomes || options.label_delay > 0) return false;
  if (!message.readings.empty() && !std::isnan(message.outcome.value)) return false;
  ++waiting_slots;
  // Half of the cap at most, so that keys which come later find room.
  if (fleet && waiting_slots > 1 && (!has_room(0) || waiting_bytes() > fleet->max_bytes / 2)) {
    --waiting_slots;
  }
  return true;
}

void StreamState::keep_within_cap(std::string_view name, Key& key) {
  if (!fleet) return;
  if (ended->record(name) != nullptr) {
    ended.write().forget_record(name);
    key.ended_row = 0;
  }
  if (has_ended(key.status) != (key.ended_row != 0)) {
    ended.write().remove(name, key);
    key.ended_row = has_ended(key.status) ? counts.rows : 0;
    if (key.ended_row != 0) ended.write().add(name, key);
  }
  const auto is_over = [&] {
    return keys->size() * key_bytes() + waiting_bytes() + ended->record_bytes() > fleet->max_bytes;
  };
  while (is_over() && ended->size() > 0 && ended->oldest() != name) {
    const std::string oldest = ended->oldest();
    ended.write().keep_record(oldest, forget(oldest));
  }
  while (is_over() && ended->record_bytes() > 0) ended.write().forget_oldest_record();
}

}  // namespace pairstream::pipeline
