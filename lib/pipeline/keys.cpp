#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "pipeline/stream_state.hpp"

// The table of keys: adding, dropping and finding the silent ones.
namespace pairstream::pipeline {
namespace {

/// Search for silent keys this many times per round of one row from each key, so it is O(1) a row.
constexpr std::size_t searches_per_round = 4;

}  // namespace

void check_key(std::string_view key) {
  if (key.size() <= max_key_bytes) return;
  throw InvalidInput(fmt::format("the key \"{}...\" has {} bytes but may have at most {}",
                                 key.substr(0, quoted_key_bytes), key.size(), max_key_bytes));
}

const Key* StreamState::find(std::string_view key) const {
  const auto entry = fleet ? keys->find(key) : keys->begin();
  return entry == keys->end() ? nullptr : &entry->second;
}

Key* StreamState::find(std::string_view key) {
  return const_cast<Key*>(std::as_const(*this).find(key));
}

const Key& StreamState::known(std::string_view key) const {
  if (const Key* found = find(key)) return *found;
  throw InvalidInput(fmt::format("the fleet has no key \"{}\"", key.substr(0, quoted_key_bytes)));
}

Key& StreamState::add(std::string_view key) {
  const KeyRecord* record = ended->record(key);
  Key fresh{
      record != nullptr ? *record : KeyRecord(),
      Shared(KeyState(width(), options, column_roles(schema, options.given), pool.has_value()))};
  if (options.learning != Learning::none && !learn.shares_model())
    fresh.model.emplace(MonitoredRanker(width(), options, /*one_key=*/true));
  return keys->emplace(key, std::move(fresh)).first->second;
}

Key& StreamState::find_or_add(std::string_view key) {
  if (Key* found = find(key)) return *found;
  check_room(key, 1);
  return add(key);
}

KeyRecord StreamState::forget(std::string_view key) {
  const auto entry = keys->find(key);
  {
    // Its last row may still be under way on another thread.
    const std::scoped_lock finished(entry->second.mutex);
    bump(counts.expired, entry->second.state->unlabelled.pending());
  }
  KeyRecord record = entry->second;  // NOLINT(cppcoreguidelines-slicing)
  if (record.ended_row != 0) ended.write().remove(key, record);
  if (shaping) shape().drop(key);
  keys->erase(entry);
  return record;
}

void StreamState::drop(std::string_view key) {
  forget(key);
  ++counts.dropped_keys;
}

std::vector<const KeyTable::Entry*> StreamState::keys_where(
    const std::function<bool(const Key&)>& wanted) const {
  std::vector<const KeyTable::Entry*> found;
  for (const auto& entry : *keys) {
    if (wanted(entry.second)) found.push_back(&entry);
  }
  std::ranges::sort(
      found, {}, [](const auto* entry) { return std::tie(entry->second.last_row, entry->first); });
  return found;
}

void StreamState::drop_idle(std::uint64_t rows, const Reporter& report) {
  for (const auto* entry :
       keys_where([&](const Key& key) { return counts.rows - key.last_row >= rows; })) {
    report.about(entry->first)(DroppedEvent{entry->second.last_row});
    drop(entry->first);
  }
}

void StreamState::mark_stale(const std::function<bool(const Key&)>& is_silent,
                             const Reporter& report) {
  for (const auto* entry : keys_where([&](const Key& key) {
         return !key.stale && !has_ended(key.status) && is_silent(key);
       })) {
    find(entry->first)->stale = true;
    (fleet ? report.about(entry->first) : report)(StaleEvent{entry->second.last_row});
  }
}

void StreamState::look_for_silence(const Reporter& report) {
  if (!fleet || !(fleet->stale_rows || fleet->stale_time || fleet->drop_rows)) return;
  // A power of two, since a period that grew with each new key could stay ahead of the rows.
  if (counts.rows % std::bit_floor(keys->size() / searches_per_round + 1) != 0) return;
  const double now = take.now();
  // Clamp a future time that later rows did not confirm, or the key would never become stale.
  for (auto& [name, key] : *keys) {
    if (key.last_row < counts.rows && key.last_clock > now) key.last_clock = now;
  }
  mark_stale(
      [&](const Key& key) {
        return counts.rows - key.last_row >= fleet->stale_rows.value_or(UINT64_MAX) ||
               now - key.last_clock >= fleet->stale_time.value_or(missing);
      },
      report);
  if (fleet->drop_rows) drop_idle(*fleet->drop_rows, report);
}

}  // namespace pairstream::pipeline
