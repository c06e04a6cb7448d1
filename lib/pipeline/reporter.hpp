#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pairstream/events.hpp"

namespace pairstream::pipeline {

/// Collects the events that one row raises, and stamps each with that row's number, key and time.
struct Reporter {
  std::vector<StreamEvent>& events;
  std::uint64_t row;
  std::optional<std::string_view> key;
  std::string_view time;

  void operator()(decltype(Event::detail) detail) const {
    events.push_back(
        {{row, std::move(detail)}, std::optional<std::string>(key), std::string(time)});
  }

  [[nodiscard]] Reporter about(std::string_view other_key) const {
    return {events, row, other_key, time};
  }
};

}  // namespace pairstream::pipeline
