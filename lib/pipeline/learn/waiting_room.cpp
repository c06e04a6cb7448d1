#include "pipeline/learn/waiting_room.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace pairstream::pipeline {
namespace {

/// A ring with fewer slots is not worth shrinking.
constexpr std::size_t fewest_shrunk = 256;

}  // namespace

std::size_t WaitingRoom::bytes_per_slot(std::size_t dimension, bool history) {
  constexpr std::size_t name_with_hash_entry = 80;
  return HeldRows::bytes_per_row(dimension, history) + 2 * name_with_hash_entry;
}

void WaitingRoom::join_lot(std::size_t slot) {
  Lot& lot = lots_.try_emplace(names_[slot], Lot{slot, slot}).first->second;
  following_[std::exchange(lot.last, slot)] = slot;
  ++lot.size;
  ++pending_;
}

void WaitingRoom::rebuild_lots() {
  lots_.clear();
  pending_ = vacant_ = 0;
  following_.resize(names_.size());
  for (std::size_t k = 0; k < names_.size(); ++k) {
    const std::size_t slot = (next_ + k) % names_.size();
    if (rows_.row(slot) != 0) join_lot(slot);
  }
}

void WaitingRoom::drop_leading_vacancies() {
  std::size_t first = 0;
  while (first < names_.size() && rows_.row(first) == 0) ++first;
  if (2 * first < names_.size()) return;
  next_ = names_.size() - first;
  for (std::size_t slot = 0; slot < next_; ++slot) {
    rows_.put(slot, rows_[first + slot]);
    names_[slot] = names_[first + slot];
  }
  rows_.resize(next_);
  names_.resize(next_);
  rebuild_lots();
}

bool WaitingRoom::release_oldest(std::size_t slot) {
  if (rows_[slot].row == 0) return false;
  const auto lot = lots_.find(names_[slot]);
  if (--lot->second.size == 0) {
    lots_.erase(lot);
  } else {
    lot->second.first = following_[slot];
  }
  rows_.vacate(slot);
  --pending_;
  return true;
}

bool WaitingRoom::hold(std::uint64_t name, const HeldRow& row, std::size_t slots) {
  if (next_ == names_.size() && next_ >= fewest_shrunk && std::has_single_bit(next_))
    drop_leading_vacancies();
  if (next_ == names_.size() && next_ >= slots) next_ = 0;
  const bool grows = next_ == names_.size();
  const bool displaces = !grows && release_oldest(next_);
  if (grows) {
    names_.emplace_back();
    following_.emplace_back();
  } else if (vacant_ > 0) {
    --vacant_;
  }
  rows_.put(next_, row);
  names_[next_] = name;
  join_lot(next_++);
  return displaces;
}

std::size_t WaitingRoom::count(std::uint64_t name) const {
  const auto lot = lots_.find(name);
  return lot == lots_.end() ? 0 : lot->second.size;
}

std::vector<HeldRow> WaitingRoom::rows(std::uint64_t name) const {
  std::vector<HeldRow> found;
  const auto lot = lots_.find(name);
  if (lot == lots_.end()) return found;
  for (std::size_t slot = lot->second.first;; slot = following_[slot]) {
    found.push_back(rows_[slot]);
    if (slot == lot->second.last) return found;
  }
}

void WaitingRoom::release(std::uint64_t name) {
  for (auto lot = lots_.find(name); lot != lots_.end(); lot = lots_.find(name)) {
    release_oldest(lot->second.first);
  }
}

std::size_t WaitingRoom::expire(double now, double patience) {
  std::size_t expired = 0;
  for (; vacant_ < names_.size() && !std::isnan(now); ++vacant_) {
    const std::size_t slot = (next_ + vacant_) % names_.size();
    // A row with a far future time, or with none, must not block the expiry of later rows.
    if (rows_[slot].row != 0 && std::abs(now - rows_[slot].age) <= patience) break;
    const bool is_newest = vacant_ + 1 == names_.size();
    if (is_newest && rows_[slot].row != 0 && !(rows_[slot].age < now)) break;
    expired += release_oldest(slot);
  }
  return expired;
}

void WaitingRoom::hold_outcome(std::uint64_t name, Outcome outcome, std::size_t slots) {
  release_outcome(name);
  if (next_early_ == early_.size() && next_early_ >= slots) next_early_ = 0;
  if (next_early_ == early_.size()) early_.emplace_back();
  EarlyOutcome& early = early_[next_early_];
  if (!std::isnan(early.value)) release_outcome(early.name);
  early = {name, outcome.value, outcome.censored};
  early_slots_[name] = next_early_++;
}

std::optional<Outcome> WaitingRoom::outcome(std::uint64_t name) const {
  const auto found = early_slots_.find(name);
  if (found == early_slots_.end()) return std::nullopt;
  const EarlyOutcome& early = early_[found->second];
  return early.censored != 0 ? Outcome::at_most(early.value) : early.value;
}

void WaitingRoom::release_outcome(std::uint64_t name) {
  if (const auto entry = early_slots_.extract(name)) early_[entry.mapped()].value = missing;
}

void WaitingRoom::persist(state::Archive& archive) {
  archive.field("rows", rows_);
  archive.field("names", names_);
  archive.field("next", next_);
  archive.records("early", early_, [](EarlyOutcome& early, auto visit) {
    visit("name", early.name);
    visit("value", early.value);
    visit("censored", early.censored);
  });
  archive.field("next_early", next_early_);
  archive.require(names_.size() == rows_.size(), "each waiting row must have a name");
  archive.require(next_ <= names_.size() && next_early_ <= early_.size(),
                  "a ring's cursor must be within it");
  if (!archive.loading()) return;
  rebuild_lots();
  for (std::size_t slot = 0; slot < early_.size(); ++slot) {
    if (std::isfinite(early_[slot].value)) early_slots_[early_[slot].name] = slot;
  }
}

}  // namespace pairstream::pipeline
