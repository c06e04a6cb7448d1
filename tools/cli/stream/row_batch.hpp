#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "pairstream/observation.hpp"
#include "pairstream/shaper.hpp"

namespace pairstream::cli {

/// Copies of rows or of single readings, for a second thread to use while the reader moves on.
class RowBatch {
 public:
  struct Entry {
    Entry(const Observation& row, std::uint64_t its_line) : observation(row), line(its_line) {}

    Observation observation;
    std::uint64_t line;
    std::string_view fault{};                    ///< Why the row counts as bad, or nothing.
    std::string_view raw{};                      ///< Only of a row that a stream is to reject.
    std::span<const std::string_view> passed{};  ///< Cells that go straight to the output.
  };

  RowBatch();

  /// These three copy all that their arguments borrow.
  void add(const Observation& observation, std::uint64_t line, std::string_view fault = {},
           std::string_view raw = {});
  void add(const Reading& reading, std::uint64_t line);
  /// Adds the cells to the latest entry.
  void pass(std::span<const std::string_view> cells);
  /// A copy that lasts until `clear`.
  [[nodiscard]] std::string_view keep_text(std::string_view text);
  /// Starts to fetch the entries that follow this one from the other thread's cache.
  void prefetch_after(const Entry& entry) const;
  void clear();

  [[nodiscard]] std::span<Entry> entries() { return entries_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  /// Each with its line.
  [[nodiscard]] std::span<const std::pair<Reading, std::uint64_t>> readings() const {
    return readings_;
  }
  [[nodiscard]] bool full() const {
    return entries_.size() + readings_.size() >= most_rows || bytes_ >= most_bytes;
  }

 private:
  // About a millisecond of work, against the microseconds that it takes to wake a thread.
  static constexpr std::size_t most_rows = 2048;
  static constexpr std::size_t most_bytes = std::size_t{256} << 10U;

  template <class T>
  std::span<T> keep(std::span<const T> values);
  std::span<const std::string_view> keep_texts(std::span<const std::string_view> texts);

  std::vector<Entry> entries_;
  std::vector<std::pair<Reading, std::uint64_t>> readings_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would touch every page.
  std::unique_ptr<std::byte[]> room_;
  std::pmr::monotonic_buffer_resource memory_;
  std::size_t bytes_ = 0;
};

}  // namespace pairstream::cli
