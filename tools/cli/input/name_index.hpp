#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "input/text.hpp"

namespace pairstream::cli {

/// Finds a name among distinct ones, in a time that does not grow with their number.
class NameIndex {
 public:
  explicit NameIndex(std::span<const std::string> names = {}) { extend(names); }

  /// Takes in the names that have been added to the end of the list.
  void extend(std::span<const std::string> names) {
    for (; size_ < names.size(); ++size_) {
      exact_.emplace(names[size_], size_);
      const auto [entry, is_new] = folded_.emplace(fold(names[size_]), size_);
      if (!is_new) entry->second.reset();
    }
  }

  [[nodiscard]] bool contains(const std::string& name) const { return exact_.contains(name); }

  /// The position of the name that is spelled so or, failing that, of the only one that folds
  /// alike.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const {
    if (const auto found = exact_.find(std::string(name)); found != exact_.end())
      return found->second;
    const auto found = folded_.find(fold(valid_utf8(name)));
    return found == folded_.end() ? std::nullopt : found->second;
  }

 private:
  std::size_t size_ = 0;
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_map<std::string, std::optional<std::size_t>> folded_;  // Empty where two share it.
};

}  // namespace pairstream::cli
