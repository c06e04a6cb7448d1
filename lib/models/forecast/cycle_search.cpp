#include "models/forecast/cycle_search.hpp"

#include <algorithm>
#include <cmath>

namespace pairstream::forecasting {
namespace {

constexpr std::size_t ring_blocks = 1080;
/// A block is the mean of this many of the scale below.
constexpr std::size_t block_growth = 6;
constexpr std::array<std::size_t, 3> block_rows{1, block_growth, block_growth* block_growth};

constexpr std::uint64_t first_search = 48;
constexpr std::uint64_t most_between_searches = 8192;
/// The followed key is silent once each other key could have sent this many rows.
constexpr std::uint64_t silent_turns = 64;

constexpr double least_second_strength = 0.3;

/// The strongest periods so far, strongest first, and room for one more.
using Found = std::array<Period, cycles_per_column + 1>;

/// Returns whether the period is a new one, and is among the strongest.
bool admit(Found& found, const Period& period) {
  auto* const same = std::ranges::find_if(
      found, [&](const Period& known) { return alike(period.rows, known.rows); });
  if (same != found.end()) {
    if (period.evidence > same->evidence) *same = period;
    return false;
  }
  found.back() = period;
  std::ranges::sort(found, std::greater(), &Period::strength);
  return std::exchange(found.back(), {}).rows != period.rows;
}

/// Support is gathered over several searches, so that one odd stretch does not displace a cycle.
void vote(Candidates& candidates, const Found& found) {
  constexpr double support_kept = 0.7;
  constexpr double most_evidence = 15;
  constexpr double least_support = 3;
  auto& [rows, support] = candidates;
  for (double& each : support) each *= support_kept;
  for (const Period& period : found) {
    if (period.rows == 0) continue;
    auto at = static_cast<std::size_t>(
        std::ranges::find_if(rows, [&](double known) { return alike(period.rows, known); }) -
        rows.begin());
    if (at == rows.size()) support[--at] = 0;
    rows[at] = period.rows;
    support[at] += std::min(period.evidence, most_evidence);
    for (; at > 0 && support[at] > support[at - 1]; --at) {
      std::swap(rows[at], rows[at - 1]);
      std::swap(support[at], support[at - 1]);
    }
  }
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (support[at] < least_support) rows[at] = support[at] = 0;
  }
}

}  // namespace

CycleSearch::CycleSearch(std::size_t dimension)
    : dimension_(dimension),
      next_search_(first_search),
      blocks_(scales * ring_blocks * dimension, missing),
      candidates_(dimension),
      blank_(dimension, missing),
      series_(ring_blocks),
      periodicity_(ring_blocks) {}

bool CycleSearch::follows(std::string_view key, std::size_t keys) {
  if (key != key_) {
    if (rows_ > 0 && ++silence_ <= silent_turns * (keys - 1)) return false;
    key_ = key;
    // Keys differ in phase, so the search starts again. One that finds nothing keeps the old
    // periods.
    next_search_ = std::max(first_search, std::min<std::uint64_t>(rows_, ring_blocks));
    rows_ = 0;
  }
  silence_ = 0;
  return true;
}

std::span<double> CycleSearch::block(std::size_t scale, std::uint64_t number) {
  return {&blocks_[(scale * ring_blocks + number % ring_blocks) * dimension_], dimension_};
}

void CycleSearch::push(Row row) {
  std::ranges::copy(row, block(0, rows_++).begin());
  for (std::size_t scale = 1; scale < scales && rows_ % block_rows[scale] == 0; ++scale) {
    const std::uint64_t number = rows_ / block_rows[scale] - 1;
    const double* const parts = block(scale - 1, number * block_growth).data();
    const std::span<double> means = block(scale, number);
    for (std::size_t j = 0; j < dimension_; ++j) {
      double sum = 0;
      double share = 0;
      for (std::size_t k = 0; k < block_growth; ++k) {
        const double part = parts[k * dimension_ + j];
        if (std::isnan(part)) continue;
        sum += part / block_growth;
        share += 1.0 / block_growth;
      }
      means[j] = share > 0 ? sum / share : missing;
    }
  }
}

bool CycleSearch::observe(Row row, double rows) {
  // A gap is filled with missing rows to keep the phase, unless it is very long.
  if (rows <= ring_blocks / 4.0) {
    for (auto skipped = static_cast<std::size_t>(rows); skipped > 1; --skipped) push(blank_);
  }
  push(row);
  if (rows_ < next_search_) return false;
  next_search_ = rows_ + std::min(rows_ < ring_blocks ? rows_ / 2 : rows_, most_between_searches);
  return true;
}

void CycleSearch::take_series(std::size_t scale, std::size_t column) {
  const std::uint64_t end = rows_ / block_rows[scale];
  const std::size_t count = std::min<std::uint64_t>(end, ring_blocks);
  for (std::size_t i = 0; i < count; ++i) series_[i] = block(scale, end - count + i)[column];
  periodicity_.take(std::span(series_).first(count), block_rows[scale]);
}

void CycleSearch::search(std::size_t column) {
  Found found{};
  for (std::size_t scale = 0; scale < scales; ++scale) {
    take_series(scale, column);
    for (const Period& known : found) {
      if (known.rows > 0) periodicity_.remove(known.rows);
    }
    for (std::size_t k = 0; k < cycles_per_column; ++k) {
      const Period period = periodicity_.find();
      if (period.rows == 0 || !admit(found, period)) break;
      periodicity_.remove(period.rows);
    }
  }
  // Beside a strong cycle, a weak one that is no multiple of it is likely an artefact.
  const bool nested =
      is_multiple(found[1].rows, found[0].rows) || is_multiple(found[0].rows, found[1].rows);
  if (!nested && found[1].strength < least_second_strength) found[1] = {};
  const Periods before = periods(column);
  vote(candidates_[column], found);
  if (periods(column) != before) ++version_;
}

Periods CycleSearch::periods(std::size_t column) const {
  Periods periods{};
  for (std::size_t c = 0; c < periods.size(); ++c) periods[c] = candidates_[column].rows[c];
  return periods;
}

void CycleSearch::forget(std::size_t column) {
  for (std::size_t at = column; at < blocks_.size(); at += dimension_) blocks_[at] = missing;
}

void CycleSearch::persist(state::Archive& archive) {
  archive.field("key", key_);
  archive.field("silence", silence_);
  archive.field("rows", rows_);
  archive.field("next_search", next_search_);
  archive.field("version", version_);
  for (std::size_t scale = 0; scale < scales; ++scale) {
    const std::size_t filled = std::min<std::uint64_t>(rows_ / block_rows[scale], ring_blocks);
    archive.field("blocks" + std::to_string(scale),
                  std::span(block(scale, 0).data(), filled * dimension_));
  }
  archive.records("candidates", std::span(candidates_), [](Candidates& candidates, auto visit) {
    visit("rows", candidates.rows);
    visit("support", candidates.support);
  });
  for (const Candidates& candidates : candidates_) {
    for (const double rows : candidates.rows) {
      archive.require(rows == 0 || (rows >= 2 && rows <= ring_blocks * block_rows.back()),
                      "a period must fit the rows that are searched");
    }
  }
}

}  // namespace pairstream::forecasting
