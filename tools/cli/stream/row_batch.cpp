#include "stream/row_batch.hpp"

#include <algorithm>

namespace pairstream::cli {

// With room for the row that takes it past the limit, a batch seldom allocates.
RowBatch::RowBatch() : room_(new std::byte[2 * most_bytes]), memory_(room_.get(), 2 * most_bytes) {
  entries_.reserve(most_rows);
}

template <class T>
std::span<T> RowBatch::keep(std::span<const T> values) {
  if (values.empty()) return {};
  bytes_ += values.size_bytes();
  auto* copy = static_cast<T*>(memory_.allocate(values.size_bytes(), alignof(T)));
  return {copy, std::ranges::copy(values, copy).out};
}

std::string_view RowBatch::keep_text(std::string_view text) {
  return {keep<char>(text).data(), text.size()};
}

std::span<const std::string_view> RowBatch::keep_texts(std::span<const std::string_view> texts) {
  const std::span<std::string_view> kept = keep(texts);
  for (std::string_view& text : kept) text = keep_text(text);
  return kept;
}

[[gnu::flatten]] void RowBatch::add(const Observation& observation, std::uint64_t line,
                                    std::string_view fault, std::string_view raw) {
  Entry& entry = entries_.emplace_back(observation, line);
  Observation& kept = entry.observation;
  kept.readings = keep(observation.readings);
  const bool all_fresh = observation.fresh.data() == observation.readings.data();
  kept.fresh = all_fresh ? kept.readings : keep(observation.fresh);
  if (!kept.words.empty()) kept.words = keep_texts(kept.words);
  kept.key = keep_text(observation.key);
  kept.time = keep_text(observation.time);
  kept.id = keep_text(observation.id);
  entry.fault = keep_text(fault);
  entry.raw = keep_text(raw);
}

void RowBatch::add(const Reading& reading, std::uint64_t line) {
  Reading& kept = readings_.emplace_back(reading, line).first;
  for (std::string_view* text : {&kept.tag, &kept.word, &kept.key, &kept.time})
    *text = keep_text(*text);
}

void RowBatch::pass(std::span<const std::string_view> cells) {
  if (!cells.empty()) entries_.back().passed = keep_texts(cells);
}

void RowBatch::prefetch_after(const Entry& entry) const {
  constexpr std::ptrdiff_t ahead = 4;
  constexpr std::size_t cache_line = 64;
  if (&entries_.back() - &entry < ahead) return;
  const auto* later = reinterpret_cast<const char*>(&entry + ahead);
  for (std::size_t at = 0; at < sizeof(Entry); at += cache_line) __builtin_prefetch(later + at);
  __builtin_prefetch((&entry + ahead / 2)->observation.readings.data());
}

void RowBatch::clear() {
  entries_.clear();
  readings_.clear();
  memory_.release();
  bytes_ = 0;
}

}  // namespace pairstream::cli
