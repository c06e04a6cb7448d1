#include "pipeline/ended_keys.hpp"

#include <vector>

namespace pairstream::pipeline {
namespace {

std::size_t bytes_of_record(std::string_view name, const KeyRecord& key) {
  constexpr std::size_t nodes = 512;  // Heap overhead of two tree nodes and the filter.
  return nodes + 2 * name.size() + sizeof(key) + (key.sequence ? (*key.sequence)->bytes() : 0);
}

}  // namespace

const KeyRecord* EndedKeys::record(std::string_view name) const {
  const auto found = records_.find(name);
  return found == records_.end() ? nullptr : &found->second;
}

void EndedKeys::enter(const std::string& name, KeyRecord key) {
  forget_record(name);
  record_bytes_ += bytes_of_record(name, key);
  recorded_.emplace(key.ended_row, name);
  records_.emplace(name, std::move(key));
}

void EndedKeys::keep_record(std::string_view name, KeyRecord key) {
  if (key.sequence) key.sequence->write().shrink();
  enter(std::string(name), std::move(key));
}

void EndedKeys::forget_record(std::string_view name) {
  const auto found = records_.find(name);
  if (found == records_.end()) return;
  record_bytes_ -= bytes_of_record(name, found->second);
  recorded_.erase({found->second.ended_row, found->first});
  records_.erase(found);
}

void EndedKeys::persist(state::Archive& archive) {
  std::vector<std::string> names;
  names.reserve(records_.size());
  for (const auto& [name, key] : records_) names.push_back(name);
  archive.field("names", names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    KeyRecord key = archive.loading() ? KeyRecord() : records_.at(names[i]);
    archive.item(i, [&] { archive.contents(key); });
    if (archive.loading()) enter(names[i], std::move(key));
  }
}

}  // namespace pairstream::pipeline
