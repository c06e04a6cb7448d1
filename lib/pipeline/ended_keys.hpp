#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "pipeline/take/key_record.hpp"

namespace pairstream::pipeline {

/// The keys that have failed or been removed, in the order in which they are evicted at the memory
/// cap. An evicted key leaves a small KeyRecord, which may be evicted later too.
class EndedKeys {
 public:
  /// The ended keys that have not been evicted.
  [[nodiscard]] std::size_t size() const { return whole_.size(); }
  [[nodiscard]] const std::string& oldest() const { return whole_.begin()->second; }
  void add(std::string_view name, const KeyRecord& key) { whole_.emplace(key.ended_row, name); }
  void remove(std::string_view name, const KeyRecord& key) {
    whole_.erase({key.ended_row, std::string(name)});
  }

  /// Null if there is none.
  [[nodiscard]] const KeyRecord* record(std::string_view name) const;
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  void keep_record(std::string_view name, KeyRecord key);
  void forget_record(std::string_view name);
  void forget_oldest_record() { forget_record(std::string(recorded_.begin()->second)); }

  /// Saves the records. Keys that were not evicted are added again as they load.
  void persist(state::Archive& archive);

 private:
  using Order = std::set<std::pair<std::uint64_t, std::string>>;

  void enter(const std::string& name, KeyRecord key);

  Order whole_;
  Order recorded_;
  std::map<std::string, KeyRecord, std::less<>> records_;
  std::size_t record_bytes_ = 0;
};

}  // namespace pairstream::pipeline
