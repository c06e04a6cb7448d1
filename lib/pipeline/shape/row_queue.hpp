#pragma once

#include <cstddef>
#include <deque>
#include <string_view>
#include <vector>

#include "pipeline/shape/name_table.hpp"
#include "pipeline/shape/open_rows.hpp"

namespace pairstream::shape {

/// The unfinished rows of all keys, in the order in which they were begun. A table in long format
/// then gives its rows in the same order as the wide one, which matters to a shared model.
class RowQueue {
 public:
  explicit RowQueue(const ShaperOptions& options) : wait_rows_(options.wait_rows) {}

  /// Adds the key if it is new.
  OpenRows& rows_of(std::string_view key, const ShaperOptions& options, std::size_t slots);
  /// Notes that `rows`, which is one of these, has begun a row.
  void push(const OpenRows& rows);
  /// The key whose first row is finished, or null. The caller must close that row.
  OpenRows* pop(const Tags& tags);
  /// Finishes every row that there is.
  void finish() { finishing_ = order_.size(); }

  [[nodiscard]] std::size_t size() const { return order_.size(); }
  [[nodiscard]] std::size_t keys() const { return keys_.size(); }
  [[nodiscard]] bool contains(std::string_view key) const {
    return (recent_ < keys_.size() && keys_[recent_].key() == key) || positions_.contains(key);
  }
  void drop(std::string_view key);
  void change_columns(ColumnMap slots, ColumnMap columns);
  void persist(state::Archive& archive, const ShaperOptions& options, std::size_t slots);

 private:
  /// Adds a key with this many rows to the counts below, or with `sign` -1 takes it away.
  void count(std::size_t rows, int sign);

  std::size_t wait_rows_;
  std::vector<OpenRows> keys_;
  NameTable positions_;
  std::size_t recent_ = 0;
  std::deque<std::size_t> order_;  // A key's position, once for each of its rows.
  std::size_t moved_on_ = 0;       // Keys that have begun a second row.
  std::size_t out_of_patience_ = 0;
  std::size_t finishing_ = 0;  // Rows at the front that finish() has released.
  bool begun_ = false;         // A row has been begun since `pop` last found none finished.
};

}  // namespace pairstream::shape
